"""From a user's request to played and stored games."""
