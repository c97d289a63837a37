"""The coach: it plays moves out, picks one, and says why."""
