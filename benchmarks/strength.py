"""How strong the built-in strategies are, on seeds that no tuner or training saw.

Name some of the tables to print only those. The trainings are kept in build/strength, and go on where they stopped.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ismcts import make_ismcts
from measuring import print_table, seconds

import tacosim
from tacosim.games import find_game
from tacosim.houserules.resolve import default_rules
from tacosim.learning.players import master_for

SEED, GAMES = 2026_12_25, 40_000
KEPT = Path("build/strength")
TABLES = [("burrito", 2), ("burrito", 3), ("burrito", 4), ("tacocat", 2)]
BUDGETS, SEARCH_GAMES = (100, 300), 600
OTHER_RULES = {
    "without Order Envy": {"deck.order_envy": 0},
    "under `expansion.toml`": Path(__file__).parent.parent / "examples" / "expansion.toml",
}


def ranged(row: Any) -> str:
    return f"{row.win_rate:.1%} ({row.low:.1%} to {row.high:.1%})"


def win_rate(game: str, *lineup: Any, games: int = GAMES, **options: Any) -> str:
    return ranged(tacosim.run(game, lineup, seed=SEED, games=games, **options).table.iloc[0])


def master() -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        for game, players in TABLES:
            others = [*find_game(game).roster[1:], "casual", "guided", "random"]
            rates = {
                each: tacosim.run(game, "master", each, players=players, games=10_000, seed=SEED).table.iloc[0]
                for each in others
            }
            hardest = min(rates, key=lambda each: rates[each].win_rate)
            yield (
                game,
                players,
                win_rate(game, "master", "expert", players=players),
                f"{ranged(rates[hardest])}, `{hardest}`",
            )

    print_table(("Game", "Players", "One `master` against `expert`", "Against the hardest other script"), rows())
    print_table(
        ("Variant", "One `master` against two `expert`"),
        (
            (name, win_rate("burrito", "master", "expert", players=3, variant=name))
            for name in find_game("burrito").variants
        ),
    )


def trained(game: str, players: int, name: str, **options: Any) -> Any:
    weights = master_for(find_game(game), default_rules(find_game(game)), players).key
    save = KEPT / f"{name}-{game}-{players}-{weights}.npz"
    return tacosim.train(game, players=players, seed=SEED, save=save, test_games=GAMES, **options).table.set_index(
        "against"
    )


def learning() -> None:
    def rows() -> Iterator[tuple[str, str]]:
        scratch = trained("burrito", 2, "scratch", start="scratch", games=150_000)
        yield "150,000 two-player games from scratch, against `expert`", ranged(scratch.loc["expert"])
        for number, (words, rules) in enumerate(OTHER_RULES.items()):
            adapted = trained("burrito", 3, f"adapted-{number}", rules=rules, games=200_000)
            yield f"200,000 games {words}, against two unadapted `master`", ranged(adapted.loc["master"])
        for game, players in TABLES:
            if players < 4:
                counter = trained(game, players, "counter", against="master", games=1_000_000)
                yield f"A million games against `master`: {game}, {players} players", ranged(counter.loc["master"])

    print_table(("After training for", "Win rate"), rows())


def scripts() -> None:
    pairs = [("greedy", "random"), ("casual", "random"), ("expert", "random"), ("expert", "greedy")]
    print_table(
        ("Game", "Strategy", "Against", "Win rate"),
        (
            (game, f"`{one}`", f"{players - 1} `{field}`", win_rate(game, one, field, players=players))
            for game, players in TABLES[2:]
            for one, field in pairs
        ),
    )


def search() -> None:
    def rows(game: str) -> Iterator[tuple[str, ...]]:
        players = {f"`search:playouts={budget}`": f"search:playouts={budget}" for budget in BUDGETS}
        for label, player in (players | {f"ISMCTS, {BUDGETS[-1]} playouts": make_ismcts(game, BUDGETS[-1])}).items():
            rate = win_rate(game, player, "expert", games=SEARCH_GAMES)
            speed = 20 / seconds(partial(tacosim.run, game, player, "expert", games=20, workers=1))
            yield game, label, rate, f"{speed:.0f}"

    print_table(
        ("Game", "Against `expert`", "Win rate", "Games per second on one core"),
        (row for game in ("burrito", "tacocat") for row in rows(game)),
    )


if __name__ == "__main__":
    for table in (master, scripts, search, learning):
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            table()
