"""Estimates and metrics."""
