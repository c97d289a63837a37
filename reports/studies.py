"""The runs behind the published reports."""

from collections.abc import Callable
from functools import partial

import tacosim

GAMES = 1_000_000
SEARCH = "search:playouts=100"
SIZES = (2, 3, 4)
CARDS_CHECKED = ["no_bueno", "order_envy", "hot_sauce_boss"]
VARIANTS_CHECKED = ["classic", "secret", "craftiest-crow"]


def study(function: Callable[..., tacosim.Result], *arguments: object, **options: object) -> partial[tacosim.Result]:
    return partial(function, *arguments, **{"games": GAMES, "seed": 1, **options})


STUDIES = {
    **{f"ranks_{n}": study(tacosim.tournament, "burrito", players=n) for n in SIZES},
    "ranks_tacocat": study(tacosim.tournament, "tacocat"),
    **{f"search_{n}": study(tacosim.run, "burrito", SEARCH, "expert", players=n, games=3000) for n in SIZES},
    "search_tacocat": study(tacosim.run, "tacocat", SEARCH, "expert", games=3000),
    "cards": study(tacosim.value, "burrito", card="all", players=3),
    "cards_search": study(tacosim.value, "burrito", SEARCH, card=CARDS_CHECKED, players=3, games=2000),
    "balance_search": study(
        tacosim.compare, "burrito", VARIANTS_CHECKED, strategy=SEARCH, players=3, skill=False, games=1200
    ),
    "balance_tacocat_search": study(tacosim.compare, "tacocat", strategy=SEARCH, skill=False, games=1200),
    "boss": study(tacosim.value, "burrito", detail="all", players=3),
    **{f"balance_{n}": study(tacosim.compare, "burrito", players=n, skill=n == 3) for n in SIZES},
    "balance_tacocat": study(tacosim.compare, "tacocat"),
    "boss_at_once": study(
        tacosim.value, "burrito", card=CARDS_CHECKED, players=3, rules={"empty_hand_ends": "at-once"}
    ),
    "boss_rulings": study(tacosim.value, "burrito", card=CARDS_CHECKED, players=3, rules={"last_card_blockable": True}),
    "boss_no_envy": study(tacosim.value, "burrito", players=3, rules={"deck.order_envy": 0}),
    "balance_rulings": study(
        tacosim.compare,
        "burrito",
        ["classic", "empty_hand_ends=at-once", "last_card_blockable=true", "order_envy=meal"],
        players=3,
        skill=False,
    ),
    "balance_assumed": study(
        tacosim.compare,
        "tacocat",
        ["classic", "arrows=toward", "board=[7,7,7,7,7,7,7]", "deck=[3,3,3,3,3,3,3,3,3,3,3,3]"],
        skill=False,
    ),
}
