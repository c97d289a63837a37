"""Checks on scripts in play: that they mean what Python means, and why they fail."""
