"""Training a network by playing. It needs JAX and Optax."""
