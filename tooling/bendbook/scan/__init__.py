"""Stage 1: read all that the author wrote (chapters, manifest, sources) into a `Book`."""
