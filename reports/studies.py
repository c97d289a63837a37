"""The runs behind the published reports."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tacosim
from tacosim.games import find_game
from tacosim.learn.players import SHIPPED

_WEIGHTS = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(SHIPPED.glob("*/*.npz")))).hexdigest()[:8]
KEPT = Path(__file__).parent.parent / "build" / "reports" / _WEIGHTS
SIZES = (2, 3, 4)
TABLES = [*(("burrito", players) for players in SIZES), ("tacocat", 2)]
LEVELS = ("casual", "master")
COUNTER_GAMES = 10_000
REPEAT_SHARE = 0.25  # of a study's games, which its second seed plays
CURES = {
    "last_card_blockable=true": "letting the last card be blocked",
    "deck.order_envy=0": "taking out the Order Envies",
    "game_ends=all-hands,deck.order_envy=0": "taking them out, and playing until every hand is empty",
}
FIESTA, BALANCED = Path("examples/fiesta.toml"), Path("examples/fiesta-balanced.toml")
Study = Callable[[int], tacosim.Result]


def study(
    function: Callable[..., tacosim.Result], *arguments: Any, games: int, retrains: bool = False, **options: Any
) -> Study:
    """With `retrains`, the second seed also has `master` learn the rules afresh."""

    def play(seed: int) -> tacosim.Result:
        size, training_seed = (round(games * REPEAT_SHARE), seed if retrains else None) if seed > 1 else (games, None)
        return function(*arguments, games=size, seed=seed, training_seed=training_seed, **options)

    return play


def at_levels(name: str, games: tuple[int, int], *call: Any, **options: Any) -> dict[str, Study]:
    """`casual` is the quicker, and has no spread between trainings to stop at, so it plays more games."""
    return {
        f"{name}.{level}": study(*call, strategy=level, games=size, **options) for level, size in zip(LEVELS, games)
    }


def scripted(game: str) -> list[str]:
    return [*find_game(game).roster, "casual", "guided"]


# Each of these is played with two seeds, and a report states only what both show.
REPEATED: dict[str, Study] = {
    **at_levels("cards_tacocat", (2_000_000, 200_000), tacosim.value, "tacocat"),
    **at_levels("ending", (500_000, 50_000), tacosim.compare, "burrito", "classic", *CURES, players=3, retrains=True),
    **at_levels("fiesta", (200_000, 20_000), tacosim.compare, "burrito", "classic", FIESTA, BALANCED, players=3),
}
for size in SIZES:
    cards_games = (3_000_000, 600_000) if size == 3 else (2_000_000, 300_000)
    REPEATED |= at_levels(f"cards_{size}", cards_games, tacosim.value, "burrito", card="all", players=size)
    REPEATED |= at_levels(f"boss_{size}", (400_000, 50_000), tacosim.value, "burrito", players=size)
for game, size in TABLES:
    REPEATED |= at_levels(f"balance_{game}_{size}", (250_000, 30_000), tacosim.compare, game, players=size)
for game, size in TABLES:
    REPEATED[f"guided_{game}_{size}"] = study(tacosim.run, game, "guided", "casual", players=size, games=200_000)
    REPEATED[f"ranks_{game}_{size}"] = study(
        tacosim.tournament, game, [*scripted(game), "master"], players=size, games=200_000 if size > 2 else 10_000
    )

# A search repeats its own findings, on fresh deals. `guided` plays the tips of these, and the studies above rank it.
TIPS = {f"tips_{game}_{size}": study(tacosim.explain, game, players=size, games=40_000) for game, size in TABLES}
VARIANT_SIZES = {"burrito": 3, "tacocat": 2}
SINGLE = {"fiesta_page": study(tacosim.compare, "burrito", "classic", BALANCED, players=3, games=20_000)}
SINGLE["fiesta_tips"] = study(tacosim.explain, "burrito", rules=BALANCED, players=3, games=10_000)
for game, size in VARIANT_SIZES.items():
    for variant in list(find_game(game).variants)[1:]:
        options = {"variant": variant, "players": size, "tips": 1}
        SINGLE[f"tips_{variant}"] = study(tacosim.explain, game, "guided", games=10_000, **options)
    for name in scripted(game):
        options = {"against": name, "players": 2, "test_games": 10_000, "save": KEPT / f"counter-{game}-{name}.npz"}
        SINGLE[f"counter_{game}_{name}"] = study(tacosim.train, game, games=COUNTER_GAMES, **options)
