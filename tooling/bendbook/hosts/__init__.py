"""Thin shells over the pipeline: MkDocs, mdBook, the command line and pytest."""
