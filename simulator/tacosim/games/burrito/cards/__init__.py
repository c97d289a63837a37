"""The language of new cards: reading them, building their programs, and running those."""
