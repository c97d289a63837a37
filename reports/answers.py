"""The sentences that open the reports. Each is written only if both seeds show it."""

from collections import defaultdict
from collections.abc import Iterator

from evidence import Results, Twice, exactly

from studies import CURES, SIZES, TABLES
from tacosim.games import find_game
from tacosim.scripts.load import load_built_in
from tacosim.studies.balance import SCORECARD
from tacosim.studies.verdicts import SMALLEST_POINTS
from tacosim.text import listed

PLAYERS = {"casual": "casual players", "master": "strong players"}
BOSS = "hot_sauce_boss"
LATE = 0.9  # the share of the game that is gone


def points(figure: Twice) -> str:
    return f"{100 * figure.value:+z.1f}"


def percent(figure: Twice) -> str:
    if not (figure.agrees or abs(figure.value - figure.second.value) < 0.01):  # it is quoted to a point
        raise ValueError(f"The seeds disagree on a figure that a report quotes: {figure}")
    return f"{figure.value:.1%}" if figure.value < 0.1 else f"{figure.value:.0%}"


def at_tables(sizes: list[int]) -> str:
    return "at every table size" if len(sizes) == len(SIZES) else f"at {listed([str(size) for size in sizes])} seats"


def dealt(results: Results, key: str, level: str, size: int) -> Twice:
    return results.twice(f"cards_{size}", "worth", level=level, card=key)


def drawn_late(results: Results, key: str, level: str, size: int) -> Twice:
    return results.twice(f"cards_{size}", "worth", "moments", level=level, card=key, pile_low=0)


def classic(results: Results, metric: str, level: str, size: int, game: str = "burrito") -> Twice:
    return results.twice(f"balance_{game}_{size}", "value", level=level, variant="classic", metric=metric)


def _by_size(figures: dict[int, Twice], gain: str = "adds", loss: str = "costs") -> str:
    """What a change in the chance to win comes to, at each table size."""
    parts = []
    for verb, sign in ((gain, 1), (loss, -1)):
        sizes = [size for size, each in figures.items() if each.matters and each.direction == sign]
        if sizes:
            amounts = listed([f"{100 * abs(figures[size].value):.1f}" for size in sizes])
            parts.append(f"{verb} {amounts} points at {listed(list(map(str, sizes)))} seats")
    if small := [size for size, each in figures.items() if each.is_too_small]:
        parts.append(f"makes no real difference {at_tables(small).replace('every', 'any')}")
    if unsettled := [size for size, each in figures.items() if not (each.matters or each.is_too_small)]:
        largest = max(max(-figures[size].first.low, figures[size].first.high) for size in unsettled)
        parts.append(f"is worth at most {100 * largest:.1f} points either way {at_tables(unsettled)}")
    return ", and ".join(parts)


def boss_worth(results: Results) -> Iterator[str]:
    for level, who in PLAYERS.items():
        first, late = (
            _by_size({size: worth(results, BOSS, level, size) for size in SIZES}) for worth in (dealt, drawn_late)
        )
        yield f"**Among {who},** being dealt a Boss {first}. As one of the last four draws it {late}."


def boss_timing(results: Results) -> Iterator[str]:
    for level, who in PLAYERS.items():
        held = {size: results.twice(f"boss_{size}", "delta", "when", level=level, pile=0) for size in SIZES}
        yield f"**Among {who},** holding it until the pile is empty {_by_size(held, 'gains')}."


def going_first(results: Results, game: str) -> Iterator[str]:
    for level, who in PLAYERS.items():
        edges = {
            size: classic(results, "seat_0_win_rate", level, size, game).minus(exactly(1 / size))
            for each, size in TABLES
            if each == game
        }
        large = {size: edge for size, edge in edges.items() if edge.direction and abs(edge.value) >= SMALLEST_POINTS}
        parts = [
            f"{'helps' if edge.direction > 0 else 'hurts'} by {100 * abs(edge.value):.1f} points at {size} seats"
            for size, edge in large.items()
        ]
        if rest := [size for size in edges if size not in large]:
            most = max(max(-edges[size].first.low, edges[size].first.high) for size in rest)
            where = f" {at_tables(rest)}" if len(edges) > 1 else ""
            parts.append(f"moves the chance to win by at most {100 * most:.1f} points{where}")
        yield f"Among {who}, going first {listed(parts)}."


def _changes(results: Results, study: str, variant: str) -> dict[tuple[str, str], Twice]:
    rows = results.first[study].table.query("variant == @variant and metric in @SCORECARD")
    return {
        (level, metric): results.twice(study, "delta", level=level, variant=variant, metric=metric)
        for level, metric in zip(rows.level, rows.metric)
    }


def _deed(metric: str, change: Twice) -> str:
    return SCORECARD[metric].rises if change.direction > 0 else SCORECARD[metric].falls


def variants(results: Results, game: str) -> Iterator[str]:
    """A sentence for each variant and level, on what matters at most table sizes."""
    sizes = [size for each, size in TABLES if each == game]
    for variant in list(find_game(game).variants)[1:]:
        deeds: dict[str, dict[str, list[int]]] = {level: defaultdict(list) for level in PLAYERS}
        is_settled = dict.fromkeys(PLAYERS, True)
        for size in sizes:
            for (level, metric), change in _changes(results, f"balance_{game}_{size}", variant).items():
                if change.matters:
                    deeds[level][_deed(metric, change)].append(size)
                is_settled[level] &= change.matters or change.is_too_small
        parts = []
        for level, who in PLAYERS.items():
            told = [deed + (f" ({at_tables(at)})" if at != sizes else "") for deed, at in deeds[level].items()]
            nothing = "makes no difference" if is_settled[level] else "makes no difference that shows"
            parts.append(f"For {who}, it {listed(told) if told else nothing}.")
        yield f"**`{variant}`.** {' '.join(parts)}"


def upsets(results: Results, variant: str, level: str = "master", study: str = "ending") -> Twice:
    return results.twice(study, "value", level=level, variant=variant, metric="last_play_turns")


def leader_wins(results: Results, variant: str, progress: float = LATE) -> Twice:
    return results.twice("ending", "leader_wins", "leads", level="master", variant=variant, progress=progress)


def cures(results: Results) -> Iterator[str]:
    for variant, words in CURES.items():
        change = results.twice("ending", "delta", level="master", variant=variant, metric="last_play_turns")
        effect = f"leaves {percent(upsets(results, variant))}" if change.matters else "is not shown to change that"
        safety = percent(leader_wins(results, variant))
        yield f"**{words[0].upper()}{words[1:]}** (`{variant}`) {effect}. The late leader then wins {safety}."


def safest_lead(results: Results) -> str:
    safest = max((leader_wins(results, variant) for variant in CURES), key=lambda each: each.value)
    return f"Under the best of these rules, the late leader still loses {1 - safest.value:.0%} of games"


def flags(results: Results, study: str, variant: str) -> list[str]:
    """What both seeds flag in a variant."""
    first, second = (each[study].tables["flags"] for each in results)
    return list(first[first.variant == variant].merge(second[["variant", "flag", "level", "subject"]]).sentence)


def best_strategies(results: Results) -> Iterator[str]:
    for game, size in TABLES:
        first, second = (list(each[f"ranks_{game}_{size}"].table.strategy[:2]) for each in results)
        if first == second:
            yield f"In {find_game(game).title} for {size}, `{first[0]}` ranks first and `{first[1]}` second."


def guided_wins(results: Results, game: str, size: int) -> str:
    """The page says that `guided` plays the tips, so that is checked here."""
    tips, own = (
        results.first[f"tips_{game}_{size}"].table,
        load_built_in(find_game(game), "guided").function.__globals__,
    )
    measured = {rule: round(100 * gain) for rule, gain in zip(tips.rule, tips.gain)}
    if not all(
        any(each.startswith(rule) and own["GAINS"][each] == gain for each in own["TIPS"])
        for rule, gain in measured.items()
    ):
        raise ValueError(
            f"Give strategies/{game}/guided.py these gains for {size} players, and build again: {measured}"
        )
    return percent(results.twice(f"guided_{game}_{size}", "win_rate", strategy="guided"))
