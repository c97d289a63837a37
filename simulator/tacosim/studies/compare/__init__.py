"""`compare`: how rules differ."""
