"""What is kept on disk: the cache, the lock, and recorded and cited measurements."""
