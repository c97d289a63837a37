"""Choosing as a person does, for the built-ins that have a `slips` parameter."""

from tacosim.toolkit import View, random_float

TIE_BREAKER = 1e-6


def slips_now(view: View) -> bool:
    return random_float(view) < view.params.slips


def whim(view: View) -> float:
    """Too small to matter, except between moves that appeal equally."""
    return TIE_BREAKER * random_float(view)
