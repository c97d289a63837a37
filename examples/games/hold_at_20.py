"""A strategy for Pig: roll until the stake is large enough."""

GAME = "pig"
PARAMS = {"enough": 20}
RANGES = {"enough": (2, 60)}


def choose(view, moves):
    return "hold" if view.stake >= view.params.enough else "roll"
