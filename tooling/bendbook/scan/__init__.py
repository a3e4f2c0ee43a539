"""Stage 1: read the chapters and find what they ask for."""
