"""What a game must provide, and the loop that plays any game."""
