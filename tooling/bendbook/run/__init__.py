"""Compiling and running jobs on this machine or a cluster, and the cache of what they gave."""
