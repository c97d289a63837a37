"""Networks at play."""
