"""Stage 5: turn a verdict into pages, listings, downloads and the report."""
