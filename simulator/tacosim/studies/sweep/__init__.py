"""`sweep`: metrics over a grid."""
