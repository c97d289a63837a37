"""What `value` makes of its sums."""

from dataclasses import replace
from typing import NamedTuple

from tacosim.engine.job import ASSOCIATED, KINDS_IN_A_FIGURE
from tacosim.render.findings import (
    INTERVAL,
    Chart,
    Claim,
    Dots,
    Findings,
    Panel,
    Table,
    in_words,
    listed_briefly,
    shown,
)
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats.estimates import (
    NO_CHANGE,
    Estimate,
    clustered_share,
    extremes,
    holm,
)
from tacosim.stats.tallies import Tallies
from tacosim.stats.uses import use_shares, use_sums
from tacosim.studies.common.uses import uses_table
from tacosim.studies.value import details, pairs, timing
from tacosim.studies.value.effects import Effects, instead_of, main_hands, studied, tally_hands, tally_own_arms
from tacosim.studies.value.ranks import Standing, best_and_worst, ranks_in_words, standings

AXIS = "Change in the chance to win (percentage points)"


class Worth(NamedTuple):
    card: str
    title: str
    effect: Estimate
    stages: dict[str, Estimate]
    naive: Estimate


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    game, ordinary = plan.game, batch[0]
    won_by_seat = ordinary.won_by_seat()
    sums = details.tally(plan, batch) | use_sums(game, ordinary)
    for card, number in studied(plan).items():
        if game.association:
            figure, bit = divmod(game.cards(ordinary.arm.rules)[card], KINDS_IN_A_FIGURE)
            has_card = ordinary.by_seat(ASSOCIATED[figure]) >> bit & 1
        else:
            has_card = ordinary.by_seat(f"dealt {card}") > 0
        sums[f"{number} naive"] = moments((has_card & won_by_seat).sum(axis=0), has_card.sum(axis=0))
    if not ordinary.arm.counts_cards:
        return sums | tally_own_arms(plan, batch)
    all_hands = main_hands(plan, batch)
    if plan.details.get("pairs"):
        sums |= pairs.tally(next(iter(studied(plan))), all_hands)
    return sums | tally_hands(plan, all_hands)


def _baseline(plan: Plan) -> str:
    return plan.game.card_titles(plan.arms[0].rules).get(instead_of(plan) or "", "an average card")


def _worths(plan: Plan, sums: Tallies, effects: Effects) -> list[Worth]:
    """The studied cards, best first."""
    titles, found = plan.game.card_titles(plan.arms[0].rules), []
    for card, number in studied(plan).items():
        stages = {stage: effects.effect(card, stage) for stage in plan.game.stages}
        naive = clustered_share(sums.moments(f"{number} naive"))
        found.append(Worth(card, titles[card], effects.effect(card), stages, naive))
    return sorted(found, key=lambda worth: -worth.effect.value)


def _verdict(plan: Plan, effects: dict[str, Estimate]) -> str:
    entrant = plan.arms[0].lineup[0].label
    lowest, highest = extremes(effects)
    best, most = listed_briefly(highest), effects[highest[0]]
    if len(effects) > 1 and lowest == highest:
        return f"As the first card dealt to {entrant}, every card comes out the same: {in_words(most, signed=True)}."
    if len(effects) > 1:
        return best_and_worst(entrant, effects, _baseline(plan))
    if most.low <= 0 <= most.high:
        return (
            f"Being dealt {best} in place of {_baseline(plan)} has no clear effect on {entrant}'s chance to win: "
            f"{in_words(most, signed=True)}."
        )
    verb = "raises" if most.value > 0 else "lowers"
    change = in_words(most, signed=True)
    return f"Being dealt {best} in place of {_baseline(plan)} {verb} {entrant}'s chance to win: {change}."


def _tables(plan: Plan, worths: list[Worth], ranks: dict[str, Standing], plain: str) -> list[Table]:
    """People read the ranks in the first, but its rows leave them to the second."""
    headers = ["Card", "Rank"] if ranks else ["Card"]
    if plain:
        headers += [f"Beside {plain}", INTERVAL]
    headers += [f"Beside {_baseline(plan)}", INTERVAL, *(f"On the {stage}" for stage in plan.game.stages)]
    cards = Table("cards", "Effect of the first card dealt on the chance to win", (*headers, "Naive (correlation)"))
    ranked = Table("ranks", "", ())
    for worth in worths:
        row, cells = {"card": worth.card, **worth.effect.columns("effect")}, [worth.title]
        if standing := ranks.get(worth.card):
            beside = standing.beside_plain
            places = {"rank": standing.rank, "best_rank": standing.best_rank, "worst_rank": standing.worst_rank}
            ranked.rows.append({"card": worth.card, **places, **(beside.columns("beside_plain") if beside else {})})
            cells += [str(standing.rank), *(shown(beside, signed=True) if beside and plain else ())]
        for stage, effect in worth.stages.items():
            row |= effect.columns(f"{stage}_effect", f"{stage}_")
        cells += [*shown(worth.effect, signed=True), *(shown(each, signed=True)[0] for each in worth.stages.values())]
        cards.add(row | worth.naive.columns("naive", "naive_"), *cells, shown(worth.naive)[0])
    return [cards, ranked] if ranks else [cards]


def _claims(table: str, worths: list[Worth], changes: list[Estimate], beside: str, is_shown: bool) -> list[Claim]:
    return [
        Claim(table, {"card": worth.card}, f"{worth.title}, beside {beside}", change, is_clear, is_shown=is_shown)
        for worth, change, is_clear in zip(worths, changes, holm([change.p for change in changes]))
        if change is not NO_CHANGE
    ]


def _panel(plan: Plan, worths: list[Worth], beside_plain: list[Estimate], plain: str) -> Panel:
    series = {f"beside {plain}": beside_plain} if plain else {}
    if len(worths) > 1 and plain:
        return Dots(
            f"Being dealt it in place of {plain}",
            AXIS,
            [each.title for each in worths],
            {"": beside_plain},
            reference=0,
        )
    series[f"beside {_baseline(plan)}"] = [each.effect for each in worths]
    series |= {f"on that {stage} alone": [each.stages[stage] for each in worths] for stage in plan.game.stages}
    if len(worths) > 1:
        return Dots("", AXIS, [each.title for each in worths], series, reference=0)
    series["naive win rate minus par (a correlation)"] = [worths[0].naive.scaled(1, -1 / plan.arms[0].sides)]
    return Dots("Being dealt it", AXIS, list(series), {"": [only for (only,) in series.values()]}, reference=0)


def _lead_sentences(plan: Plan, worths: list[Worth], ranks: dict[str, Standing], plain: str) -> list[str]:
    effect = _verdict(plan, {each.title: each.effect for each in worths})
    rank = ranks_in_words(plan, ranks) if ranks and (plain or len(worths) == 1) else ""
    if not rank or len(worths) > 1:
        return [rank or effect]
    return [effect, rank] if instead_of(plan) else [rank, effect]


def _notes(plan: Plan, effects: Effects) -> list[str]:
    entrant, aside = plan.arms[0].lineup[0].label, Tallies(plan.aside)
    notes = [
        f"With {_baseline(plan)} as its first, {entrant} wins {in_words(effects.baseline_win_rate())}. Naive is the "
        f"win rate of a seat that {plan.game.association or 'is dealt the card'}: a correlation, not the card's effect."
    ]
    if "ranks" in aside:
        notes.append(f"Ranks come from {aside['ranks'][0]:,} games with every card.")
    elif aside:
        notes.append(
            f"Timings come from {next(iter(aside.values()))[0]:,} games each; --detail timing tries every turn."
        )
    return [*notes, *plan.details.get("notes", ())]


def findings(plan: Plan, sums: Tallies) -> Findings:
    game, ordinary, effects = plan.game, plan.arms[0], Effects(plan, sums)
    worths = _worths(plan, sums, effects)
    ranks = standings(plan, effects, [each.card for each in worths]) if effects.can_rank else {}
    beside_plain = [each.beside_plain for each in ranks.values() if each.beside_plain]
    if instead_of(plan) or len(beside_plain) < len(worths):
        beside_plain = []
    plain = game.card_titles(ordinary.rules)[game.plain_card] if beside_plain else ""
    main, *ranked = _tables(plan, worths, ranks, plain)
    more = [*details.asked_for(plan, sums, worths[0].effect), *timing.detail(plan, sums)]
    if plan.details.get("pairs"):
        more.append(pairs.detail(plan, sums, worths[0].card))
    tables = [main, *(each.table for each in more), *ranked]
    if uses := use_shares(sums):
        tables.append(uses_table(game, [("", ordinary, {each.card: uses[each.card] for each in worths})]))
    panels = [
        _panel(plan, worths, beside_plain, plain),
        *(each.panel for each in more if len(worths) == 1 or each.sentences),
    ]
    headline = [each.effect for each in worths]
    claims = _claims("ranks", worths, beside_plain, plain, True)
    claims += _claims("cards", worths, headline, _baseline(plan), len(worths) == 1 or not plain)
    claims += [claim for each in more for claim in each.claims]
    title = f"What {worths[0].title} is worth" if len(worths) == 1 else "What each card is worth"
    return Findings(
        "the worth of a card",
        tables,
        [*_lead_sentences(plan, worths, ranks, plain), *(sentence for each in more for sentence in each.sentences)],
        Chart(title, panels, columns=1 if len(panels) < 3 else 2),
        headline,
        _notes(plan, effects),
        [replace(claim, is_clear=False, is_trusted=False) for claim in claims] if ordinary.unlearnt else claims,
        leads_with_verdict=True,
    )
