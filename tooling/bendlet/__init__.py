"""An embedded compiler for the computational part of Bend 2."""
