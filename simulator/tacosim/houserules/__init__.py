"""Settings, variants and rules files."""
