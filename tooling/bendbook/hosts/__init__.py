"""Thin shells over the pipeline: MkDocs, the command line and pytest."""
