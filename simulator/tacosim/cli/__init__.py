"""The commands. They only parse, call and print."""
