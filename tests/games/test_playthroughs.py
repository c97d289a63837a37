"""A stored game of each variant, so that a change of rules shows as a readable diff."""

import pytest

import tacosim
from support import DATA, VARIANTS

# Short games in which every card still appears.
SMALL = {
    "burrito": {
        "players": 3,
        "rules": {
            "hand_size": 3,
            "deck": {
                "food1": 2,
                "food2": 2,
                "food3": 2,
                "ache2": 0,
                "ache3": 1,
                "trash_panda": 2,
                "crafty_crow": 3,
                "food_fight": 2,
                "no_bueno": 3,
                "order_envy": 1,
            },
        },
    },
    "tacocat": {"rules": {"board": [4, 5, 4]}},
}
# Games that show a Food Fight, a swap both ways, two Bosses, a run and a skipped tile, and a space met twice.
SEEDS = {
    ("burrito", "classic"): 1,
    ("burrito", "craftiest-crow"): 5,
    ("burrito", "triple-sauce"): 18,
    ("tacocat", "classic"): 609,
    ("tacocat", "no-tiles"): 0,
}


@pytest.mark.parametrize(("game", "variant"), VARIANTS)
def test_the_playthrough_is_unchanged(game, variant, matches_stored):
    seat = 0 if "secret" in variant or variant == "no-show" else None
    seed = SEEDS.get((game, variant), VARIANTS.index((game, variant)))
    told = tacosim.replay(game, "greedy", "random", variant=variant, seed=seed, seat=seat, **SMALL[game])
    matches_stored(DATA / "playthroughs" / f"{game}-{variant}.txt", told.text)
