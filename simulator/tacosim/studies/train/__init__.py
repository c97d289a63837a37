"""`train`: a player for some rules."""
