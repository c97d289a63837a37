"""Where a card stands among the others, and beside a plain one. The average card is a poor yardstick."""

from collections.abc import Sequence
from typing import NamedTuple

from tacosim.render.findings import in_words, listed_briefly, ordinal
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import in_deck
from tacosim.stats.estimates import MISSING, NO_CHANGE, Estimate, extremes
from tacosim.studies.value.effects import Effects, instead_of


class Standing(NamedTuple):
    rank: int
    best_rank: int  # that the intervals allow
    worst_rank: int
    beside_plain: Estimate | None


def standings(plan: Plan, effects: Effects, wanted: Sequence[str]) -> dict[str, Standing]:
    """A card that no hand has held yet could stand anywhere."""
    found, plain = {}, plan.game.plain_card
    for card in wanted:
        leads = {other: effects.lead(card, other) for other in effects.deck if other != card}
        beside_plain = NO_CHANGE if card == plain else leads.get(plain)
        found[card] = Standing(
            1 + sum(lead.value < 0 for lead in leads.values()),
            1 + sum(lead.high < 0 for lead in leads.values()),
            len(effects.deck) - sum(lead.low > 0 for lead in leads.values()),
            None if beside_plain is MISSING else beside_plain,
        )
    return found


def best_and_worst(entrant: str, worths: dict[str, Estimate], baseline: str) -> str:
    """The baseline's own worth is zero by definition, so it gets no figure."""
    least, most = extremes(worths)
    highest, lowest = (in_words(worths[names[0]], signed=True) for names in (most, least))
    verb = "is" if len(most) == 1 else "are"
    best = f"As the first card dealt to {entrant}, {listed_briefly(most)} {verb} worth most"
    worst = f"{listed_briefly(least)} least"
    if most == [baseline]:
        return f"{best}, and {worst}, {lowest} beside {baseline}."
    if least == [baseline]:
        return f"{best}, {highest} beside {baseline}, which is worth least."
    return f"{best}, {highest} beside {baseline}, and {worst}, {lowest}."


def ranks_in_words(plan: Plan, found: dict[str, Standing]) -> str:
    game, arm = plan.game, plan.arms[0]
    titles, entrant, count = game.card_titles(arm.rules), arm.lineup[0].label, len(in_deck(game, arm.rules))
    plain = titles.get(game.plain_card)
    if len(found) == 1:
        ((card, standing),) = found.items()
        span = f" ({ordinal(standing.best_rank)} to {ordinal(standing.worst_rank)} is possible)"
        text = f"As the first card dealt to {entrant}, {titles[card]} ranks {ordinal(standing.rank)} of {count}"
        if standing.best_rank < standing.worst_rank:
            text += span
        if standing.beside_plain and game.plain_card not in (card, instead_of(plan)):
            text += f", and is worth {in_words(standing.beside_plain, signed=True)} beside {plain}"
        return f"{text}."
    worths = {titles[card]: each.beside_plain for card, each in found.items() if each.beside_plain}
    least, most = extremes(worths) if worths else ([], [])
    return "" if least == most else best_and_worst(entrant, worths, str(plain))
