"""`design`: the rules that meet some goals."""
