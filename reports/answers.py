"""The sentences that open the reports. Each is written only if both seeds show it."""

from collections import defaultdict
from collections.abc import Iterator

import guide
from evidence import Results, Twice, exactly

from studies import SIZES, TABLES
from tacosim.games import find_game
from tacosim.text import listed

PLAYERS = {"casual": "newcomers", "master": "strong players"}
SMALLEST_SHARE, SMALLEST_RATIO = 0.02, 0.05  # of a change that is worth a sentence
NOT_SHARES = ("margin", "turns", "turns_each")


def points(figure: Twice) -> str:
    return f"{100 * figure.value:+z.1f}"


def at_tables(sizes: list[int]) -> str:
    return "at every table size" if len(sizes) == len(SIZES) else f"at {listed([str(size) for size in sizes])} seats"


def card(results: Results, key: str, level: str, size: int) -> Twice:
    return results.twice(f"cards_{size}", "beside_plain", "ranks", level=level, card=key)


def at_size(results: Results, metric: str, level: str, size: int) -> Twice:
    return results.twice("sizes", "value", level=level, players=size, metric=metric)


def boss_worth(results: Results) -> Iterator[str]:
    for level, who in PLAYERS.items():
        worths = {size: card(results, "hot_sauce_boss", level, size) for size in SIZES}
        clear = [f"{points(each)} points at {size} seats" for size, each in worths.items() if each.direction]
        unclear = [size for size, each in worths.items() if not each.direction]
        if not clear:
            yield f"Among {who}, being dealt a Boss cannot be told from being dealt a Food +2, at any table size."
            continue
        rest = f" The two cannot be told apart {at_tables(unclear)}." if unclear else ""
        yield f"Among {who}, a Boss in place of a Food +2 changes the chance to win by {listed(clear)}.{rest}"
    blocks = {size: card(results, "no_bueno", "master", size) for size in SIZES}
    if all(each.direction > 0 for each in blocks.values()):
        worths_in_words = listed(list(map(points, blocks.values())))
        yield f"For scale, a No Bueno gives a strong player {worths_in_words} at 2, 3 and 4 seats."


def boss_timing(results: Results) -> Iterator[str]:
    for level, who in PLAYERS.items():
        gains, losses = defaultdict(list), defaultdict(list)
        for size in SIZES:
            moments = results.first[f"boss_{size}"].tables["when"].moment.unique()
            changes = {
                each: results.twice(f"boss_{size}", "delta", "when", level=level, moment=each) for each in moments
            }
            best, worst = (extreme(changes, key=lambda each: changes[each].value) for extreme in (max, min))
            for moment, direction, found in ((best, 1, gains), (worst, -1, losses)):
                if changes[moment].direction == direction:
                    found[moment].append(f"{100 * abs(changes[moment].value):.1f} points at {size} seats")
        effects = [f"playing it {moment} gains {listed(sizes)}" for moment, sizes in gains.items()]
        effects += [f"playing it {moment} costs {listed(sizes)}" for moment, sizes in losses.items()]
        if not gains:
            effects.insert(0, "no set turn beats their own timing")
        yield f"For {who}, {'; '.join(effects)}."


def going_first(results: Results) -> Iterator[str]:
    for level, who in PLAYERS.items():
        edges = {size: at_size(results, "seat_0_win_rate", level, size).minus(exactly(1 / size)) for size in SIZES}
        parts = [
            f"{'helps' if edge.direction > 0 else 'hurts'} by {100 * abs(edge.value):.1f} points at {size} seats"
            for size, edge in edges.items()
            if edge.direction
        ]
        if unclear := [size for size, edge in edges.items() if not edge.direction]:
            parts.append(f"makes no clear difference {at_tables(unclear).replace('every', 'any')}")
        yield f"Among {who}, going first {listed(parts)}."


def going_first_in_tacocat(results: Results) -> str:
    edges = {
        who: results.twice("balance_tacocat_2", "value", level=level, metric="seat_0_win_rate").minus(exactly(0.5))
        for level, who in PLAYERS.items()
    }
    clear = [f"{points(edge)} points among {who}" for who, edge in edges.items() if edge.direction]
    return f"In Tacocat, the first seat {f'gets {listed(clear)}' if clear else 'has no clear edge'}."


def _changes(results: Results, game: str, variant: str) -> dict[str, dict[str, list[int]]]:
    """For each thing that a variant does, the table sizes at which it does so at each level."""
    found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for size in (size for each, size in TABLES if each == game):
        study = f"balance_{game}_{size}"
        rows = results.first[study].table.query("variant == @variant and significant")
        for level, metric, value in zip(rows.level, rows.metric, rows.value):
            entry = scorecard(find_game(game)).get(metric)
            change = results.twice(study, "delta", level=level, variant=variant, metric=metric)
            smallest = SMALLEST_RATIO * abs(value) if metric in NOT_SHARES else SMALLEST_SHARE
            if entry and entry.rises and change.direction and abs(change.value) >= smallest:
                found[entry.rises if change.direction > 0 else entry.falls][level].append(size)
    return found


def _for_whom(game: str, sizes: dict[str, list[int]]) -> str:
    groups = (
        {"everyone": sizes["master"]}
        if sizes.get("casual") == sizes.get("master")
        else {PLAYERS[level]: each for level, each in sizes.items()}
    )
    return " and ".join(
        f"for {who} {at_tables(each)}" if game == "burrito" else f"for {who}" for who, each in groups.items()
    )


def variants(results: Results, game: str) -> Iterator[str]:
    for variant in list(find_game(game).variants)[1:]:
        effects = [f"{words} {_for_whom(game, sizes)}" for words, sizes in _changes(results, game, variant).items()]
        yield f"`{variant}` {'. It '.join(effects) or 'changes nothing by enough to show in these games'}."


def flags(results: Results, study: str) -> list[str]:
    """What both seeds flag in a comparison's last variant."""
    first, second = (each[study].tables["flags"].query("variant != 'classic'") for each in results)
    return list(first.merge(second[["flag", "level", "subject"]]).sentence)


def best_strategies(results: Results) -> Iterator[str]:
    for game, size in TABLES:
        first, second = (list(each[f"ranks_{game}_{size}"].table.strategy[:2]) for each in results)
        if first == second:
            yield f"In {find_game(game).title} for {size}, `{first[0]}` ranks first and `{first[1]}` second."


def gain(results: Results, game: str, size: int, piece: str) -> Twice:
    study = f"following_{game}_{size}"
    entrant = results.first[study].table.strategy.iloc[1 + list(guide.pieces(game)).index(piece)]
    return results.twice(study, "delta", strategy=entrant)


def best_advice(results: Results) -> Iterator[str]:
    for game in dict(TABLES):
        size = 3 if game == "burrito" else 2
        gains = {piece: gain(results, game, size, piece) for piece in guide.pieces(game)}
        best = max(gains, key=lambda piece: gains[piece].value)
        if gains[best].direction > 0:
            title, advice = find_game(game).title, guide.wording(game)[best]
            yield f"In {title} for {size}, one habit gains a newcomer {100 * gains[best].value:.0f} points: *{advice}*"
    held = {size: gain(results, "burrito", size, "hold_boss") for size in SIZES}
    if clear := [f"{100 * each.value:.1f} points at {size} seats" for size, each in held.items() if each.direction > 0]:
        yield f"Holding a Hot Sauce Boss until the last draw gains {listed(clear)}, averaged over all deals."
