"""The commands, a module each. Each says what it did, and returns the problems left."""
