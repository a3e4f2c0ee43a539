"""Reading all that the author wrote (chapters, manifest, sources) into a `Book`."""
