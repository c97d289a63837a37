"""Strategies for Tacocat Spelled Backwards."""
