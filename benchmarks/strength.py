"""How strong the built-in strategies are, on seeds that the tuner never saw."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ismcts import make_ismcts
from measuring import print_table, seconds

import tacosim

SEED = 2026_12_25
MATCHES = [
    ("burrito", "greedy", "random", 4, "70%"),
    ("burrito", "expert", "random", 4, "80%"),
    ("burrito", "expert", "greedy", 4, "35%"),
    ("tacocat", "greedy", "random", 2, "80%"),
    ("tacocat", "expert", "random", 2, "90%"),
    ("tacocat", "expert", "greedy", 2, "60%"),
]
BUDGETS = (30, 100, 300)
SEARCH_GAMES = 1000


def win_rate(game: str, *lineup: Any, **options: Any) -> str:
    row = tacosim.run(game, lineup, seed=SEED, **options).table.iloc[0]
    return f"{row.win_rate:.1%} ({row.low:.1%} to {row.high:.1%})"


def search_rows(game: str) -> Iterator[tuple[str, ...]]:
    players = {f"`{name}`": name for name in (*(f"search:playouts={n}" for n in BUDGETS), "search")}
    for label, player in (players | {f"ISMCTS, {BUDGETS[-1]} playouts": make_ismcts(game, BUDGETS[-1])}).items():
        rate = win_rate(game, player, "expert", games=SEARCH_GAMES)
        speed = 40 / seconds(partial(tacosim.run, game, player, "expert", games=40, workers=1))
        yield game, label, rate, f"{speed:.1f}"


if __name__ == "__main__":
    print_table(
        ("Game", "Strategy", "Against", "Win rate", "Target"),
        (
            (game, f"`{one}`", f"{players - 1} `{field}`", win_rate(game, one, field, players=players), target)
            for game, one, field, players, target in MATCHES
        ),
    )
    print_table(
        ("Game", "Against `expert`", "Win rate", "Games per second on one core"),
        (row for game in ("burrito", "tacocat") for row in search_rows(game)),
    )
