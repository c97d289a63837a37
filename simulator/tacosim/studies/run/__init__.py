"""`run`: who wins."""
