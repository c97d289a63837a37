"""The language in which rules files write new cards: reading it, explaining it, and turning it into data."""
