"""Writing the views of a verdict into pages, listings, downloads and the report."""
