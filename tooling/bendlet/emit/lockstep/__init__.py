"""The code of `!` calls for `--gpu simd`, in which each lane of a vector runs a call of its own."""
