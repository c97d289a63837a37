"""`tournament`: which strategy is strongest."""
