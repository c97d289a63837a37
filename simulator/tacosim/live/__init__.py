"""Single games, move by move: stepping, replay, and play with a coach."""
