"""What the engines need from numba."""
