"""`value`: what being dealt a card does to the first entrant's chance to win.

Each arm's facets name its `part` of the study, its `level` there, and the arm that is its `base`.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from tacosim.errors import InputError, unknown
from tacosim.houserules.resolve import as_list, check_table, resolve_rules
from tacosim.houserules.settings import Rules, fold
from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Panel, Table, in_words, listed_briefly, shown
from tacosim.runs.plan import Arm, Plan, repeated
from tacosim.runs.rows import Rows
from tacosim.runs.sums import Sums, moments
from tacosim.scripting.strategy import Strategy, StrategySpecs, load_strategies
from tacosim.stats.estimates import Estimate, Moments, clustered_share, extremes, share, share_difference
from tacosim.stats.metrics import first_entrant_won
from tacosim.studies import value_details
from tacosim.studies.common.playing import carry_out
from tacosim.studies.common.request import Adapting, Request, typed
from tacosim.studies.common.result import Result

HEAD_STARTS = (-100, -32, -16, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 16, 32, 100)
MOST_TIMINGS = 12


def _words(given: str | Sequence[str] | None) -> list[str]:
    return [word.strip() for each in as_list(given) for word in str(each).split(",")]


def find_card(request: Request, name: str) -> str:
    """The key of a card that can be dealt."""
    game, copies = request.game, request.game.dealt_copies(request.rules)
    key = game.find_card(request.rules, name.strip().removeprefix("deck."))
    if key not in copies:
        raise InputError(f"The {game.card_titles(request.rules)[key]} is never dealt, so it cannot be a first card.")
    if copies[key] == 0:
        raise InputError(f"The deck has no {key} to deal. Add one, or choose another --card.")
    return key


def _cards(request: Request, given: list[str]) -> tuple[list[str], list[str]]:
    """The cards to study, and a note on those left out."""
    game = request.game
    if given or game.star:
        names = given or [game.star.key if game.star else ""]
        if "all" not in map(fold, names):
            return list(dict.fromkeys(find_card(request, name) for name in names)), []
    copies = game.dealt_copies(request.rules)
    notes = [
        f"The {title} is never dealt." for key, title in game.card_titles(request.rules).items() if key not in copies
    ]
    return [key for key in copies if copies[key]], notes


def _details(request: Request, card: str, given: list[str]) -> list[str]:
    game = request.game
    known = ["size"] * (len(game.printed_seats) > 1) + ["strategy", "variant"]
    if game.star:
        known += ["points"] + ["timing", "stacking"] * (card == game.star.key)
    for name in given:
        if name not in (*known, "all"):
            raise unknown("detail", name, [*known, "all"], f" for {card}")
    return [name for name in known if name in given or "all" in given]


def _settings(
    request: Request, part: str, lineup: list[Strategy], players: int
) -> Iterator[tuple[Any, list[Strategy], int, Rules]]:
    """Each level of a part that repeats the whole experiment: its line-up, table size and rules."""
    game, rules = request.game, request.rules
    if part == "size":
        yield from ((size, lineup[:size], size, rules) for size in game.printed_seats)
    elif part == "strategy":
        yield from ((each.label, [each], players, rules) for each in load_strategies(game, [*game.roster, "random"]))
    else:
        changes = game.star.stackings if game.star and part == "stacking" else game.variants
        yield from ((name, lineup, players, resolve_rules(game, each, rules)) for name, each in changes.items())


def _add_detail(request: Request, arms: list[Arm], part: str, lineup: list[Strategy]) -> None:
    card, players = arms[1].card, arms[1].players

    def add(name: str, level: Any, base: int | None, *setting: Any, **treatment: Any) -> None:
        facets = {"part": part, "level": level} | ({} if base is None else {"base": base})
        arms.append(request.arm(name, *(setting or (lineup, players)), facets=facets, **treatment))

    if part == "points":
        for points in HEAD_STARTS:
            add(f"head start {points}", points, 1, points=points)
    elif part == "timing" and request.game.star:
        turns = request.game.star.turns(request.rules, players)
        for turn in range(1, turns + 1, -(-turns // MOST_TIMINGS)):
            add(f"served on turn {turn}", turn, 1, card=card, serve_turn=turn)
    else:
        for level, its_lineup, size, rules in _settings(request, part, lineup, players):
            with contextlib.suppress(InputError):  # a level that these house rules rule out
                check_table(request.game, rules, size)
                add(f"{part} {level}: ordinary", level, None, its_lineup, size, rules)
                add(f"{part} {level}: {card}", level, len(arms) - 1, its_lineup, size, rules, card=card)


def value(
    game: str,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    card: str | Sequence[str] | None = None,
    detail: str | Sequence[str] | None = None,
    **options: Unpack[Adapting],
) -> Result:
    """How much being dealt a card changes the first entrant's chance to win."""
    request = Request(game, options, Adapting)
    lineup = request.strategies(strategies, *more)
    players = request.table_size(lineup)
    cards, notes = _cards(request, _words(card))
    if detail and len(cards) > 1:
        raise InputError("--detail studies one card in depth. Name it with --card.")
    parts = _details(request, cards[0], _words(detail))
    arms = [request.arm("ordinary", lineup, players, facets={"part": "card"}, tracking=True)]
    for key in cards:
        facets = {"part": "card", "level": key, "base": 0}
        arms.append(request.arm(key, lineup, players, facets=facets, tracking=True, card=key))
    for part in parts:
        _add_detail(request, arms, part, lineup)
    arguments = typed(lineup) + repeated("--card", _words(card)) + repeated("--detail", _words(detail))
    return carry_out(request, request.plan("value", arms, arguments, notes=notes))


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    game, ordinary = plan.game, batch[0]
    won = [first_entrant_won(rows) for rows in batch]
    associated, won_by_seat = ordinary.by_seat("associated"), ordinary.won_by_seat()
    sums = value_details.tally(plan, batch, won)
    for number, rows in enumerate(batch):
        if "base" in rows.arm.facets:
            sums[str(number)] = moments(won[number], won[rows.arm.facets["base"]])
        if rows.arm.facets["part"] == "card" and rows.arm.card:
            has_card = associated >> game.cards(rows.arm.rules)[rows.arm.card] & 1
            sums[f"{number} naive"] = moments((has_card & won_by_seat).sum(axis=0), has_card.sum(axis=0))
            for stage, winner in game.stages.items():
                pair = (first_entrant_won(rows, winner), first_entrant_won(ordinary, winner))
                sums[f"{number} {stage}"] = moments(*pair)
    return sums


def _verdict(plan: Plan, effects: dict[str, Estimate]) -> str:
    entrant = plan.arms[0].lineup[0].label
    lowest, highest = extremes(effects)
    best, most, least = listed_briefly(highest), effects[highest[0]], effects[lowest[0]]
    if len(effects) > 1 and lowest == highest:
        return f"As the first card dealt to {entrant}, every card comes out the same: {in_words(most, signed=True)}."
    if len(effects) > 1:
        return (
            f"As the first card dealt to {entrant}, {best} {'is' if len(highest) == 1 else 'are'} worth most, "
            f"{in_words(most, signed=True)}, and {listed_briefly(lowest)} least, {in_words(least, signed=True)}."
        )
    if most.low <= 0 <= most.high:
        return f"Being dealt {best} has no clear effect on {entrant}'s chance to win: {in_words(most, signed=True)}."
    verb = "raises" if most.value > 0 else "lowers"
    change = in_words(most, signed=True)
    return f"Being dealt {best} in place of an average card {verb} {entrant}'s chance to win: {change}."


def findings(plan: Plan, sums: Sums) -> Findings:
    game, players = plan.game, plan.arms[0].players
    titles = game.card_titles(plan.arms[0].rules)
    stage_headers = [f"On the {stage}" for stage in game.stages]
    headers = ("Card", "Effect", INTERVAL, *stage_headers, "Naive (correlation)")
    table = Table("cards", "Effect of the first card dealt on the chance to win", headers)
    arms = {number: arm for number, arm in enumerate(plan.arms) if arm.facets["part"] == "card" and arm.card}
    found = {number: share_difference(Moments(sums[str(number)])) for number in arms}
    series: dict[str, list[Estimate]] = {}
    effects = {}
    for number in sorted(arms, key=lambda number: -found[number].value):
        card = str(arms[number].card)
        effect = effects[titles[card]] = found[number]
        naive = clustered_share(Moments(sums[f"{number} naive"]))
        stages = {stage: share_difference(Moments(sums[f"{number} {stage}"])) for stage in game.stages}
        row = {"card": card, **effect.columns("effect")}
        series.setdefault("causal: dealt the card", []).append(effect)
        for stage, on_stage in stages.items():
            row |= on_stage.columns(f"{stage}_effect", f"{stage}_")
            series.setdefault(f"causal: on that {stage}", []).append(on_stage)
        series.setdefault("naive win rate minus par (correlation)", []).append(naive.scaled(1, -1 / players))
        stage_cells = [shown(each, signed=True)[0] for each in stages.values()]
        cells = (titles[card], *shown(effect, signed=True), *stage_cells, shown(naive)[0])
        table.add(row | naive.columns("naive", "naive_"), *cells)
    ordinary = share(Moments(sums[str(next(iter(arms)))]), 1)
    notes = [
        f"Under an ordinary deal, {plan.arms[0].lineup[0].label} wins {in_words(ordinary)}. Naive is the win rate "
        f"of a seat that {game.association}: a correlation, not the card's effect.",
        *plan.details.get("notes", ()),
    ]
    axis = "Change in the chance to win (percentage points)"
    panels: list[Panel] = [Dots("", axis, list(effects), series, reference=0)]
    if len(effects) == 1:
        rows = {"": [estimate for (estimate,) in series.values()]}
        panels = [Dots(next(iter(effects)), axis, list(series), rows, reference=0)]
    tables, sentences = [table], [_verdict(plan, effects)]
    for section in value_details.sections(plan, sums):
        tables.append(section.table)
        sentences += [section.sentence] * bool(section.sentence)
        panels += [section.panel] * (len(effects) == 1 or len(section.sentence) > 0)
    chart = Chart(sentences[0], panels, columns=1 if len(panels) < 3 else 2)
    return Findings("the worth of a card", tables, sentences, chart, list(effects.values()), notes)
