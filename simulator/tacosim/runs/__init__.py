"""Plans cut into batches, two ways to run batches, and the store."""
