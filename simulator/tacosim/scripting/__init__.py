"""Loading, compiling and interpreting strategy scripts."""
