"""Pure functions on text that know nothing of books."""
