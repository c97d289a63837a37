"""The table of what becomes of each card in the first entrant's hand."""

from collections.abc import Mapping, Sequence
from typing import Any

from tacosim.engine.game import Game
from tacosim.engine.records import USES
from tacosim.render.findings import Table, shown
from tacosim.runs.plans.plan import Arm
from tacosim.stats.estimates import Estimate


def uses_table(game: Game, variants: Sequence[tuple[str, Arm, Mapping[str, Mapping[str, Estimate]]]]) -> Table:
    """With several variants, each row names its own, and only a report shows the table."""
    names = ["Variant"] if len(variants) > 1 else []
    headers = (*names, "Card", "Played", "Discarded", "Still held")
    table = Table(
        "uses", "What becomes of the copies that reach the hand", headers, len(names) + 1, is_detail=bool(names)
    )
    for variant, arm, uses in variants:
        place: dict[str, Any] = {"variant": variant} if names else {}
        for card, shares in uses.items():
            row = place | {"card": card}
            for use in USES:
                row |= shares[use].columns(use, f"{use}_")
            table.add(row, *place.values(), game.card_titles(arm.rules)[card], *(shown(shares[use])[0] for use in USES))
    return table
