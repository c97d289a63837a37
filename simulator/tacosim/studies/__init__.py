"""The Python function behind each command that simulates."""
