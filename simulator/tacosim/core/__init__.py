"""What every game shares: random streams, the compiled loop and its cache, and house rules."""
