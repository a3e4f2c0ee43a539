"""Stage 4: specialise the typed defs into first-order code with explicit ownership."""
