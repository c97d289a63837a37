"""Users' strategies: loading, identifying, and compiling or interpreting them."""
