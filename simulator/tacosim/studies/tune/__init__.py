"""`tune`: better parameters for a script."""
