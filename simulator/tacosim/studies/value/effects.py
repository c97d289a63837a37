"""Each card's effect in `value`: from all the opening hands, or in a study stored without them, from its own arm."""

from collections.abc import Sequence

from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows, in_deck
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats import hands
from tacosim.stats.estimates import NO_CHANGE, Estimate, share, share_difference
from tacosim.stats.hands import ANY_CARD, Hands
from tacosim.stats.tallies import Tallies

WHOLE_GAME = ""  # as a stage


def studied(plan: Plan) -> dict[str, int]:
    """The number of each studied card's own arm."""
    return {arm.card: number for number, arm in enumerate(plan.arms) if arm.facets["part"] == "card" and arm.card}


def instead_of(plan: Plan) -> str | None:
    return next((arm.card for arm in plan.arms if arm.facets["part"] == "base"), None)


def main_hands(plan: Plan, batch: Sequence[Rows]) -> Hands:
    return Hands(plan.game, [rows for rows in batch if rows.arm.facets["part"] in ("card", "base")])


def _stages(plan: Plan) -> dict[str, str]:
    return {WHOLE_GAME: "winner_seat", **plan.game.stages}


def tally_hands(plan: Plan, all_hands: Hands) -> Sums:
    return {
        f"hands {stage}": moments(
            *(part for card in (*all_hands.cards, ANY_CARD) for part in all_hands.first(card, winner))
        )
        for stage, winner in _stages(plan).items()
    }


def tally_own_arms(plan: Plan, batch: Sequence[Rows]) -> Sums:
    sums, own, deck = {}, studied(plan), in_deck(plan.game, plan.arms[0].rules)
    for number in own.values():
        pair = batch[number], batch[batch[number].arm.facets["base"]]
        for stage, winner in _stages(plan).items():
            sums[f"{number} {stage}".strip()] = moments(*(rows.first_entrant_won(winner) for rows in pair))
    if own.keys() >= set(deck):
        sums["ranks"] = moments(*(batch[own[card]].first_entrant_won() for card in deck))
    return sums


class Effects:
    def __init__(self, plan: Plan, sums: Tallies) -> None:
        self._plan, self._sums, self.deck = plan, sums, in_deck(plan.game, plan.arms[0].rules)
        self._has_hands, self._places = plan.arms[0].counts_cards, [*self.deck, ANY_CARD]
        self.baseline = instead_of(plan) or ANY_CARD
        everything = sums if self._has_hands or "ranks" in sums else Tallies(plan.aside)
        key = f"hands {WHOLE_GAME}" if self._has_hands else "ranks"
        self._every_card = everything.moments(key) if key in everything else None

    @property
    def can_rank(self) -> bool:
        return self._every_card is not None

    def lead(self, card: str, other: str) -> Estimate:
        """How much more often the entrant wins with one first card than with another."""
        assert self._every_card
        places = self._places.index(card), self._places.index(other)
        if card == other:
            return NO_CHANGE
        return (
            hands.lead(self._every_card, *places)
            if self._has_hands
            else share_difference(self._every_card.only(*places))
        )

    def effect(self, card: str, stage: str = WHOLE_GAME) -> Estimate:
        """A studied card's lead over the baseline."""
        if card == self.baseline:
            return NO_CHANGE
        if self._has_hands:
            return hands.lead(self._sums.moments(f"hands {stage}"), *map(self._places.index, (card, self.baseline)))
        return share_difference(self._sums.moments(f"{studied(self._plan)[card]} {stage}".strip()))

    def baseline_win_rate(self) -> Estimate:
        if not self._has_hands:
            return share(self._sums.moments("1"), 1)
        return hands.win_rate(self._sums.moments(f"hands {WHOLE_GAME}"), self._places.index(self.baseline))
