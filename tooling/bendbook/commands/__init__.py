"""The commands beyond `check`. Each says what it did, and returns the problems left."""
