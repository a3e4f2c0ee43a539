"""A module for each directive: its arguments, what it needs to have run, its checks and its view."""
