"""A toolchain owns all that is known of a language: how to read its programs, build them and run them."""
