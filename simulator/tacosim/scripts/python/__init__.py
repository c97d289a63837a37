"""Ordinary Python, as compiled code runs it."""
