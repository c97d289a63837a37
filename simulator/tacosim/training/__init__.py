"""Training a network by playing."""
