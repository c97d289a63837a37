"""Strategies for Taco vs. Burrito."""
