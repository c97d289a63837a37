"""The strategies that any user's game has, beside the common ones."""
