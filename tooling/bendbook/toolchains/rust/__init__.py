"""Rust: a file, or a Cargo project."""
