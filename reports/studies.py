"""The runs behind the published reports. Every one at two levels of play has all five trainings of `master`."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import guide

import tacosim
from tacosim.games import find_game
from tacosim.learn.players import SHIPPED

_WEIGHTS = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(SHIPPED.glob("*/*.npz")))).hexdigest()[:8]
KEPT = Path(__file__).parent.parent / "build" / "reports" / _WEIGHTS
SIZES = (2, 3, 4)
TABLES = [*(("burrito", players) for players in SIZES), ("tacocat", 2)]
ADAPT, COUNTER_GAMES = 15_000, 10_000
GRANDMASTER = "grandmaster:effort=0.4"
ENDING_AXES = [
    "deck.order_envy=0..2",
    "last_card_blockable=true",
    "order_envy=meal",
    "not_as_last_card=[order_envy]",
    "game_ends=pile,all-hands",
]
ENDING_GOALS = ["last_play_turns<0.3", "card.order_envy<0.04"]
FIESTA, BALANCED = Path("examples/fiesta.toml"), Path("examples/fiesta-balanced.toml")
FIESTA_AXES = [
    "deck.food1=0..8:4",
    "deck.food2=0..8:4",
    "game_ends=pile",
    "not_as_last_card=[order_envy]",
    "deck.refill=0..2",
]
FIESTA_GOALS = ["turns_each<22", "last_play_turns<0.3"]
RIVALS = ("casual", "greedy", "expert", "master")
Study = Callable[[dict[str, tacosim.Result], int], tacosim.Result]


def study(function: Callable[..., tacosim.Result], *arguments: Any, **options: Any) -> Study:
    """An option that is a function is called first, with the results so far."""

    def play(results: dict[str, tacosim.Result], seed: int) -> tacosim.Result:
        named = {name: each(results) if callable(each) else each for name, each in options.items()}
        return function(*arguments, seed=seed, **named)

    return play


def redesigned(results: dict[str, tacosim.Result]) -> list[str]:
    return ["classic", results["ending"].table.rules[0]]


def balanced(results: dict[str, tacosim.Result]) -> list[str | Path]:
    """It writes the file with the change that `design` chose."""
    change = results["fiesta_design"].table.rules[0]
    header = f"# Fiesta, balanced by {change}. See reports/fiesta.md, with which `make reports` writes this file.\n"
    command = f"#   tacosim run burrito casual random --rules {BALANCED} --players 3\n"
    BALANCED.write_text(header + command + tacosim.rules("burrito", rules=[FIESTA, change]), encoding="utf-8")
    return ["classic", BALANCED]


def scripted(game: str) -> list[str]:
    return [*find_game(game).roster, "casual", "guided"]


at_levels = partial(study, levels=True)
of_the_ending = {"variants": redesigned, "metric": "card.order_envy", "players": 3, "adapt": ADAPT}
of_fiesta = {"players": 3, "adapt": 10_000, "games": 5000}

# Each of these is played with two seeds, and a report states only what both show.
REPEATED: dict[str, Study] = {
    **{f"cards_{size}": at_levels(tacosim.value, "burrito", card="all", players=size, games=4000) for size in SIZES},
    **{f"boss_{size}": at_levels(tacosim.value, "burrito", players=size, games=10_000) for size in SIZES},
    "cards_tacocat": at_levels(tacosim.value, "tacocat", games=4000),
    "sizes": at_levels(tacosim.sweep, "burrito", "players=2..4", metric="seat_gap", games=20_000),
    **{f"balance_{game}_{size}": at_levels(tacosim.compare, game, players=size, games=5000) for game, size in TABLES},
    **{
        f"following_{game}_{size}": study(guide.gain_from_following, game, players=size, games=40_000)
        for game, size in TABLES
    },
    **{
        f"ranks_{game}_{size}": study(
            tacosim.tournament, game, [*scripted(game), "master"], players=size, games=30_000 if size > 2 else 2000
        )
        for game, size in TABLES
    },
    "ending_levels": at_levels(tacosim.compare, "burrito", **of_the_ending, games=10_000),
    "fiesta": at_levels(tacosim.compare, "burrito", ["classic", FIESTA], **of_fiesta),
    "fiesta_balanced": at_levels(tacosim.compare, "burrito", variants=balanced, **of_fiesta),
}

# A search, the checks by `grandmaster`, and tables that no sentence rests on.
SINGLE: dict[str, Study] = {
    "ending": study(tacosim.design, "burrito", ENDING_AXES, goal=ENDING_GOALS, players=3, games=6000, adapt=ADAPT),
    "fiesta_design": study(
        tacosim.design,
        "burrito",
        FIESTA_AXES,
        goal=FIESTA_GOALS,
        rules=FIESTA,
        trainings=1,
        **of_fiesta | {"games": 2000},
    ),
    "cards_grandmaster": study(tacosim.value, "burrito", GRANDMASTER, card="all", players=3, games=100),
    "two_grandmasters": study(tacosim.run, "burrito", GRANDMASTER, players=2, games=300),
    "ending_grandmaster": study(
        tacosim.compare, "burrito", **of_the_ending, strategy=GRANDMASTER, trainings=1, skill=False, games=300
    ),
    **{
        f"breaking_{game}_{size}": study(guide.cost_of_breaking, game, players=size, games=3000)
        for game, size in TABLES
    },
    **{
        f"guided_{rival}_{game}_{size}": study(
            tacosim.run, game, guide.following_all(game), rival, players=size, games=10_000
        )
        for game, size in TABLES
        for rival in RIVALS
    },
    **{
        f"counter_{game}_{name}": study(
            tacosim.train,
            game,
            against=name,
            players=2,
            games=COUNTER_GAMES,
            test_games=2000,
            save=KEPT / f"counter-{game}-{name}.npz",
        )
        for game in ("burrito", "tacocat")
        for name in scripted(game)
    },
}
