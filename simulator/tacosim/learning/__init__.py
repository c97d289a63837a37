"""Making strategies better."""
