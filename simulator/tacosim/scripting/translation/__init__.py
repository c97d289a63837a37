"""Rewriting a script's syntax tree into the Python that numba compiles, with its meaning and its lines kept."""
