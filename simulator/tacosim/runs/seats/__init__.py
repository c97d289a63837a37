"""Seating a plan's scripts at the compiled loop's table."""
