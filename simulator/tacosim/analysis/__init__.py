"""Statistics: sums in, tables and sentences out."""
