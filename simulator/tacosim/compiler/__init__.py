"""Everything that reaches into numba."""
