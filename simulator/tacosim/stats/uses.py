"""What the first entrant does with the copies of a card that come into its hand."""

import numpy as np

from tacosim.engine.game import Game
from tacosim.engine.records import USES
from tacosim.runs.plans.rows import Rows, in_deck
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats.estimates import Estimate, clustered_share
from tacosim.stats.tallies import Tallies


def use_sums(game: Game, rows: Rows, prefix: str = "") -> Sums:
    if not rows.arm.counts_cards:
        return {}
    counts = {card: [rows[f"{use} {card}"] for use in USES] for card in in_deck(game, rows.arm.rules)}
    return {f"{prefix}uses {card}": moments(*each, np.sum(each, axis=0)) for card, each in counts.items()}


def use_shares(sums: Tallies, prefix: str = "", has_trainings: bool = True) -> dict[str, dict[str, Estimate]]:
    """Each card's shares of copies that were played, discarded, or still held at the end."""
    start = f"{prefix}uses "
    return {
        key.removeprefix(start): {
            use: clustered_share(sums.moments(key, has_trainings).only(place, len(USES)))
            for place, use in enumerate(USES)
        }
        for key in sums
        if key.startswith(start)
    }
