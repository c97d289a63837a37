"""The runs behind the published reports. `master` is adapted to each arm's rules."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import guide

import tacosim
from tacosim.games import find_game

KEPT = Path(__file__).parent.parent / "build" / "reports"
# A win rate gets an interval of about ±0.3 points from GAMES, and a difference of two from twice as many.
GAMES, ADAPT, SECOND_GAMES, COUNTER_GAMES = 90_000, 100_000, 400_000, 40_000
TABLES = [("burrito", 2), ("burrito", 3), ("burrito", 4), ("tacocat", 2)]
ENDING_AXES = [
    "deck.order_envy=0..2",
    "last_card_blockable=true",
    "order_envy=meal",
    "not_as_last_card=[order_envy]",
    "game_ends=pile,all-hands",
]
ENDING_GOALS = ["last_play_turns<0.3", "card.order_envy<0.04"]
RIVALS = ("casual", "greedy", "expert", "master")
Study = Callable[[dict[str, tacosim.Result]], tacosim.Result]


def study(function: Callable[..., tacosim.Result], *arguments: Any, **options: Any) -> Study:
    """An argument that is a function is called first, with the results so far."""

    def play(results: dict[str, tacosim.Result]) -> tacosim.Result:
        named = {name: each(results) if callable(each) else each for name, each in options.items()}
        return function(*arguments, **{"games": GAMES, "seed": 1, **named})

    return play


def second_master(results: dict[str, tacosim.Result]) -> str:
    """Trained from nothing, on other deals. Nothing of the shipped one is in it."""
    save = KEPT / "second.npz"
    tacosim.train("burrito", players=3, start="scratch", games=SECOND_GAMES, test_games=1000, seed=2, save=save)
    return str(save)


def redesigned(results: dict[str, tacosim.Result]) -> list[str]:
    return ["classic", results["ending"].table.rules[0]]


def scripted(game: str) -> list[str]:
    return [*find_game(game).roster, "casual", "guided"]


at_levels = partial(study, levels=True, adapt=ADAPT)
by_second = partial(study, strategy=second_master, adapt=ADAPT, players=3, games=GAMES // 2)

STUDIES: dict[str, Study] = {
    "cards": at_levels(tacosim.value, "burrito", card="all", players=3, games=2 * GAMES),
    "cards_second": by_second(tacosim.value, "burrito", card="all"),
    "boss": at_levels(tacosim.value, "burrito", detail="timing", instead_of="food2", players=3, games=GAMES // 2),
    "ending": study(tacosim.design, "burrito", ENDING_AXES, goal=ENDING_GOALS, players=3, games=20_000, adapt=ADAPT),
    "ending_levels": at_levels(tacosim.compare, "burrito", variants=redesigned, metric="card.order_envy", players=3),
    "ending_second": by_second(tacosim.compare, "burrito", variants=redesigned, metric="card.order_envy", skill=False),
    "balance_second": by_second(tacosim.compare, "burrito", ["classic", "secret"], skill=False),
    **{
        f"{name}_{game}_{players}": each
        for game, players in TABLES
        for name, each in {
            "ranks": study(
                tacosim.tournament,
                game,
                [*scripted(game), "master"],
                players=players,
                games=GAMES if players > 2 else 10_000,
            ),
            "following": study(guide.gain_from_following, game, players=players),
            "breaking": study(guide.cost_of_breaking, game, players=players, games=10_000),
            **{f"guided_{rival}": study(tacosim.run, game, "guided", rival, players=players) for rival in RIVALS},
        }.items()
    },
    **{
        f"counter_{game}_{name}": study(
            tacosim.train,
            game,
            against=name,
            players=2,
            games=COUNTER_GAMES,
            test_games=4000,
            save=KEPT / f"counter-{game}-{name}.npz",
        )
        for game in ("burrito", "tacocat")
        for name in scripted(game)
    },
    "cards_tacocat": at_levels(tacosim.value, "tacocat", games=GAMES // 2),
    "balance_tacocat": at_levels(tacosim.compare, "tacocat"),
    "balance": at_levels(tacosim.compare, "burrito", players=3),
}
