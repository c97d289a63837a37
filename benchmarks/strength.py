"""How strong the built-in strategies are, on seeds that no tuner or training saw.

Name some of the tables to print only those. The trainings are kept in build/strength, and go on where they stopped.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from endgames import endgame_decisions
from ismcts import make_ismcts
from measuring import print_table, seconds

import tacosim
from tacosim import limits
from tacosim.games import find_game
from tacosim.houserules.resolve import default_rules
from tacosim.learn.players import SHIPPED, master_for

SEED, GAMES = 2026_12_25, 40_000
KEPT = Path("build/strength")
TABLES = [("burrito", 2), ("burrito", 3), ("burrito", 4), ("tacocat", 2)]
POLISH = Path(__file__).with_name("counters") / "polish.py"
TRAINING_GAMES, SEARCHING_GAMES, SOLVED_GAMES = 6000, 6000, 500
SCRATCH_GAMES = 40_000
UNMODELLED = "master:training=2"
BUDGETS, SEARCH_GAMES = (100, 300), 600
EXAMPLES = Path(__file__).parent.parent / "examples"
FIESTA = EXAMPLES / "fiesta.toml"
OTHER_RULES = {
    "without Order Envy": {"deck.order_envy": 0},
    "under `expansion.toml`": EXAMPLES / "expansion.toml",
}


def ranged(row: Any) -> str:
    return f"{row.win_rate:.1%} ({row.low:.1%} to {row.high:.1%})"


def win_rate(game: str, *lineup: Any, games: int = GAMES, **options: Any) -> str:
    return ranged(tacosim.run(game, lineup, seed=SEED, games=games, **options).table.iloc[0])


def master() -> None:
    print_table(
        ("Game", "Players", "One `master` against `expert`", "Against `guided`"),
        (
            (
                game,
                players,
                win_rate(game, "master", "expert", players=players),
                win_rate(game, "master", "guided", players=players, games=10_000),
            )
            for game, players in TABLES
        ),
    )
    print_table(
        ("Variant", "One `master` against two `expert`"),
        (
            (name, win_rate("burrito", "master", "expert", players=3, variant=name))
            for name in find_game("burrito").variants
        ),
    )


def trainings() -> None:
    def rows() -> Iterator[tuple[str, ...]]:
        for game, players in TABLES:
            rates = (
                win_rate(game, "master", f"master:training={number}", players=players, games=TRAINING_GAMES)
                for number in range(2, limits.TRAININGS + 1)
            )
            yield game, str(players), *(rate.partition(" ")[0] for rate in rates)

    print_table(("Game", "Players", "The first against training 2", "3", "4", "5"), rows())


def grandmaster() -> None:
    """A searcher models the first training, so it foresees that one's exact replies, and not another's."""

    def row(game: str, players: int, player: Any) -> tuple[str, ...]:
        win_rate(game, player, "master", players=players, games=1)  # which compiles it
        began, games = time.process_time(), GAMES if player == "master" else SEARCHING_GAMES * 2 // players
        rates = [win_rate(game, player, rival, players=players, games=games) for rival in (UNMODELLED, "master")]
        milliseconds = 1000 * (time.process_time() - began) / games / len(rates)
        return game, str(players), f"`{Path(player).name}`", *rates, f"{milliseconds:.0f}"

    print_table(
        ("Game", "Players", "Player", "Against training 2", "Against training 1", "ms a game"),
        (
            row(game, players, player)
            for game, players in TABLES
            for player in ("master", "grandmaster", *([POLISH] if game == "burrito" and players < 4 else []))
        ),
    )


def endgames() -> None:
    def row(name: str, network: Path) -> tuple[str, ...]:
        every = endgame_decisions(network, SOLVED_GAMES, SEED)
        solved = every[every.is_solved == 1]
        at_stake, settled = solved[solved.matters == 1], solved[solved.matters == 0]
        lost = (f"{at_stake[who].mean():.1%} ±{196 * at_stake[who].sem():.1f}" for who in ("master", "grandmaster"))
        given_away = settled.feeds_opponent.sum() / (settled.feeds_opponent + settled.feeds_itself).sum()
        return name, f"{every.is_solved.mean():.0%}", f"{len(at_stake):,}", *lost, f"{given_away:.0%}"

    networks = {"`master`": SHIPPED / "1"}
    print_table(
        ("Network", "Solved", "At stake", "Lost alone", "Lost with search", "Food given away"),
        (row(name, folder / "burrito-2.npz") for name, folder in networks.items()),
    )


def newcomers() -> None:
    """Tables that are new to the built-ins."""
    fiesta = {"players": 3, "rules": FIESTA, "games": 10_000}
    rows = [
        ("With Fiesta, `casual` against two `random`", win_rate("burrito", "casual", "random", **fiesta)),
        (
            "With Fiesta, unadapted `master` against two `casual`",
            win_rate("burrito", "master", "casual", adapt=0, **fiesta),
        ),
        (
            "The same once it has learnt the rules",
            win_rate("burrito", "master", "casual", **fiesta),
        ),
        (
            "A team of `master` against one of `expert`",
            win_rate("burrito", "master", "expert", rules={"teams": 2}, games=10_000),
        ),
        *(
            (
                f"`master` against {players - 1} `expert`",
                win_rate("burrito", "master", "expert", players=players, games=10_000),
            )
            for players in (5, 6)
        ),
    ]
    print_table(("Table", "Win rate"), rows)


def trained(game: str, players: int, name: str, **options: Any) -> Any:
    weights = master_for(find_game(game), default_rules(find_game(game)), players).key
    save = KEPT / f"{name}-{game}-{players}-{weights}.npz"
    return tacosim.train(game, players=players, seed=SEED, save=save, test_games=GAMES, **options).table.set_index(
        "against"
    )


def learning() -> None:
    def rows() -> Iterator[tuple[str, str]]:
        scratch = trained("burrito", 2, "scratch", start="scratch", games=SCRATCH_GAMES)
        yield f"{SCRATCH_GAMES:,} two-player games from scratch, against `casual`", ranged(scratch.loc["casual"])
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
    for table in (master, trainings, grandmaster, endgames, newcomers, scripts, search, learning):
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            table()
