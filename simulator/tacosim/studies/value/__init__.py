"""`value`: what a card is worth."""
