"""A name for each of the bits and action numbers of encoding.py, in their order."""

from tacosim.engine.encoding import at_least_names, at_most_names, entry_names, one_of_names, signed_names
from tacosim.games.tacocat.cards import CARDS
from tacosim.houserules.settings import Rules

LONGEST_ATTACK = 11
RANK_NAMES = ["rank0 (unused)", *CARDS]
TABLE = [
    *(f"phase: {phase}" for phase in ("exchanging", "duelling", "attacking", "answering")),
    *at_most_names("my hand size", (2, 3, 4, 5, 6, 7, 8, 10)),
    *one_of_names("the opponent's hand size", 1, 10),
    *at_least_names("cards that I may still exchange", (1, 2, 3, 4, 6)),
    *at_least_names("cards set aside", (1, 2, 3, 4, 5, 7)),
    *at_least_names("cards that the opponent exchanged", (1, 2, 3, 4, 5, 7)),
    "the arrow is mine",
    "the arrow is the opponent's",
    "there is no arrow",
    *one_of_names("cards dealt on this space", 3, 10),
    *at_least_names("attacking cards left", (2, 3, 4)),
    "the attack is a run",
    "I have sacrificed to this attack",
    "rules: no exchange",
    "rules: no jumbo attacks",
    "rules: must defend",
    "rules: no tiles",
    *at_least_names("rounds that I have won", (1, 2, 3)),
    *at_least_names("rounds that the opponent has won", (1, 2, 3)),
    *signed_names("spaces from the centre, away from my goal", (1, 2, 3, 4)),
    "I hold more cards than the opponent",
]
PLANES = [
    *at_least_names("{card} in my hand", (1, 2, 3)),
    *at_most_names("{card} out of sight", range(4)),
    "{card} is my lowest card",
    "{card} is my second lowest card",
    "{card} attacks me",
    "{card} is below the opponent's lowest",
    "{card} is the highest that the opponent can hold",
    "{card} is set aside",
]
ACTION_PLANES = [
    *("set {card} aside", "duel with {card}", "defend with {card}", "sacrifice {card}", "attack with {card}"),
    *(f"attack with {copies} of {{card}}" for copies in range(2, LONGEST_ATTACK + 1)),
    *(f"attack with a run of {length} from {{card}}" for length in range(3, LONGEST_ATTACK + 1)),
]


def input_names(rules: Rules, players: int) -> list[str]:
    return entry_names(RANK_NAMES, players, TABLE, PLANES)


def action_names(rules: Rules, players: int) -> list[str]:
    return entry_names(RANK_NAMES, players, ["stop exchanging"], ACTION_PLANES)
