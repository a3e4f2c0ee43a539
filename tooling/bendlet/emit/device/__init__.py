"""The `!` calls on a device: the kernel, and the host's way to it."""
