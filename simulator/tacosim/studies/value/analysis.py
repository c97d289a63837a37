"""What `value` makes of its sums."""

from typing import NamedTuple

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
    Moments,
    clustered_share,
    extremes,
    holm,
    share,
    share_difference,
)
from tacosim.stats.metrics import first_entrant_won
from tacosim.studies.value import details
from tacosim.studies.value.ranks import Standing, best_and_worst, in_deck, ranks_in_words, standings, studies_every_card

AXIS = "Change in the chance to win (percentage points)"


class Worth(NamedTuple):
    card: str
    title: str
    effect: Estimate
    stages: dict[str, Estimate]
    naive: Estimate


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    game, ordinary = plan.game, batch[0]
    won = [first_entrant_won(rows) for rows in batch]
    associated, won_by_seat = ordinary.by_seat("associated"), ordinary.won_by_seat()
    sums = details.tally(plan, batch, won)
    for number, rows in enumerate(batch):
        if "base" in rows.arm.facets:
            sums[str(number)] = moments(won[number], won[rows.arm.facets["base"]])
        if rows.arm.facets["part"] == "card" and rows.arm.card:
            has_card = associated >> game.cards(rows.arm.rules)[rows.arm.card] & 1
            sums[f"{number} naive"] = moments((has_card & won_by_seat).sum(axis=0), has_card.sum(axis=0))
            for stage, winner in game.stages.items():
                pair = (first_entrant_won(rows, winner), first_entrant_won(batch[rows.arm.facets["base"]], winner))
                sums[f"{number} {stage}"] = moments(*pair)
    if studies_every_card(plan):
        dealt = {rows.arm.card: each for rows, each in zip(batch, won) if rows.arm.facets["part"] == "card"}
        sums["ranks"] = moments(*(dealt[card] for card in in_deck(game, ordinary.arm.rules)))
    return sums


def _instead(plan: Plan) -> str | None:
    return next((arm.card for arm in plan.arms if arm.facets["part"] == "base"), None)


def _baseline(plan: Plan) -> str:
    return plan.game.card_titles(plan.arms[0].rules).get(_instead(plan) or "", "an average card")


def _worths(plan: Plan, sums: Sums) -> list[Worth]:
    """Best first."""
    titles, found = plan.game.card_titles(plan.arms[0].rules), []
    for number, arm in enumerate(plan.arms):
        if arm.facets["part"] == "card" and arm.card:
            keys = {"": str(number)} | {stage: f"{number} {stage}" for stage in plan.game.stages}
            is_base = arm.card == _instead(plan)
            effects = {
                name: NO_CHANGE if is_base else share_difference(Moments(sums[key])) for name, key in keys.items()
            }
            naive = clustered_share(Moments(sums[f"{number} naive"]))
            found.append(Worth(arm.card, titles[arm.card], effects.pop(""), effects, naive))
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
    headers = ["Card", *["Rank"] * bool(ranks), *[f"Beside {plain}", INTERVAL] * bool(plain)]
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
    series["naive win rate minus par (a correlation)"] = [worths[0].naive.scaled(1, -1 / plan.arms[0].players)]
    return Dots("Being dealt it", AXIS, list(series), {"": [only for (only,) in series.values()]}, reference=0)


def findings(plan: Plan, sums: Sums) -> Findings:
    game, entrant, worths = plan.game, plan.arms[0].lineup[0].label, _worths(plan, sums)
    every_card = sums.get("ranks") or plan.aside.get("ranks")  # which the first release did not keep
    ranks = standings(plan, Moments(every_card), [each.card for each in worths]) if every_card else {}
    beside_plain = [each.beside_plain for each in ranks.values() if each.beside_plain and not _instead(plan)]
    plain = game.card_titles(plan.arms[0].rules)[game.plain_card] if beside_plain else ""
    tables, panels = _tables(plan, worths, ranks, plain), [_panel(plan, worths, beside_plain, plain)]
    effect = _verdict(plan, {each.title: each.effect for each in worths})
    rank = ranks_in_words(plan, ranks) if ranks and (plain or len(worths) == 1) else ""
    sentences = (
        [effect] if not rank else [rank] if len(worths) > 1 else [effect, rank] if _instead(plan) else [rank, effect]
    )
    for section in details.sections(plan, sums):
        tables.insert(len(tables) - bool(ranks), section.table)
        sentences += [section.sentence] * bool(section.sentence)
        panels += [section.panel] * (len(worths) == 1 or len(section.sentence) > 0)
    notes = [
        f"With {_baseline(plan)} as its first, {entrant} wins {in_words(share(Moments(sums['1']), 1))}. Naive is the "
        f"win rate of a seat that {game.association}: a correlation, not the card's effect.",
        *[f"Ranks come from {each[0]:,} games with every card." for each in plan.aside.values()],
        *plan.details.get("notes", ()),
    ]
    effects = [each.effect for each in worths]
    claims = _claims("ranks", worths, beside_plain, plain, True)
    claims += _claims("cards", worths, effects, _baseline(plan), len(worths) == 1 or not plain)
    title = f"What {worths[0].title} is worth" if len(worths) == 1 else "What each card is worth"
    chart = Chart(title, panels, columns=1 if len(panels) < 3 else 2)
    return Findings("the worth of a card", tables, sentences, chart, effects, notes, claims, leads_with_verdict=True)
