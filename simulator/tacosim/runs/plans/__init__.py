"""Plans, the rows and sums that their games give, and the store that keeps them."""
