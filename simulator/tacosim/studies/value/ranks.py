"""Where a card stands among the others, and beside a plain one. The average card is a poor yardstick."""

from collections.abc import Sequence
from typing import NamedTuple

from tacosim.engine.game import Game
from tacosim.houserules.settings import Rules
from tacosim.render.findings import in_words, listed_briefly, ordinal
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats.estimates import NO_CHANGE, Estimate, Moments, extremes, share_difference
from tacosim.stats.metrics import first_entrant_won


class Standing(NamedTuple):
    rank: int
    best_rank: int  # that the intervals allow
    worst_rank: int
    beside_plain: Estimate | None


def in_deck(game: Game, rules: Rules) -> list[str]:
    return [key for key, copies in game.dealt_copies(rules).items() if copies]


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    """For each level, whether the entrant won with each card of the deck, in the deck's order."""
    won = {(rows.arm.level, rows.arm.card): first_entrant_won(rows) for rows in batch}
    cards = in_deck(plan.game, plan.arms[0].rules)
    return {
        f"{level}: " * bool(level) + "ranks": moments(*(won[level, card] for card in cards))
        for level in dict.fromkeys(level for level, _ in won)
    }


def studies_every_card(plan: Plan) -> bool:
    studied = {arm.card for arm in plan.arms if arm.facets["part"] == "card"}
    return studied >= set(in_deck(plan.game, plan.arms[0].rules))


def standings(plan: Plan, won: Moments, wanted: Sequence[str]) -> dict[str, Standing]:
    cards, found = in_deck(plan.game, plan.arms[0].rules), {}
    for card in wanted:
        own = cards.index(card)
        leads = {other: share_difference(won.only(own, place)) for place, other in enumerate(cards) if place != own}
        found[card] = Standing(
            1 + sum(lead.value < 0 for lead in leads.values()),
            1 + sum(lead.high < 0 for lead in leads.values()),
            len(cards) - sum(lead.low > 0 for lead in leads.values()),
            NO_CHANGE if card == plan.game.plain_card else leads.get(plan.game.plain_card),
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
        text += span * (standing.best_rank < standing.worst_rank)
        if standing.beside_plain and card != game.plain_card:
            text += f", and is worth {in_words(standing.beside_plain, signed=True)} beside {plain}"
        return f"{text}."
    worths = {titles[card]: each.beside_plain for card, each in found.items() if each.beside_plain}
    least, most = extremes(worths) if worths else ([], [])
    return "" if least == most else best_and_worst(entrant, worths, str(plain))
