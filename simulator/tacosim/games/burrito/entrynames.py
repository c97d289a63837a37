"""A name for each of the bits and action numbers of encoding.py, in their order."""

from tacosim.engine.encoding import at_least_names, at_most_names, entry_names, one_of_names, signed_names
from tacosim.games.burrito import extended
from tacosim.games.burrito.kinds import card_numbers, is_meal_key
from tacosim.games.burrito.language.cards import is_extended
from tacosim.games.burrito.newcards import has_victim, is_playable
from tacosim.houserules.settings import Rules

PHASES = ("turn", "blocking", "salvaging", "claiming", "lifting or spoiling", "giving", "sending back", "inspecting")
TABLE = [
    *(f"phase: {phase}" for phase in (*PHASES, "spoiling")),
    *at_most_names("pile size", (0, 1, 2, 3, 4, 5, 7, 10, 14, 19, 25, 32)),
    "the play stands blocked",
    "blocks >= 2",
    "a last card has been played",
    "the pending or lifted card is face down",
    *at_least_names("plays left", (2, 3)),
    *at_least_names("reshuffles left", (1, 2)),
    "rules: meals are super-secret",
    "rules: hand sizes are hidden",
    "rules: the Crow swaps",
    "rules: the Inspector is targeted",
    "rules: a second Boss less than doubles a score",
    *signed_names("my likely score minus the best other", (1, 2, 3, 4, 6, 9, 13, 20)),
    *signed_names("turns by which I run out of cards first", (1, 2, 3, 5, 8)),
]
PLANES = [
    "{card} in my hand >= 1",
    "{card} is pending",
    "{card} is flipped or lifted",
    *at_least_names("{card} in my hand", (2, 3)),
    "{card} in the trash >= 1",
    *(f"{{card}} out of sight = {copies}" for copies in range(3)),
]


def input_names(rules: Rules, players: int) -> list[str]:
    seat = [
        "has the best likely score",
        "runs out of cards first",
        "is the first with nothing to draw",
        *signed_names("likely score minus mine", (1, 2, 4, 7, 12, 20)),
        *signed_names("turns to the last card minus mine", (1, players + 1, 2 * players + 1)),
        "has the turn",
        "is the target",
        "played last, or receives the lifted card",
        "may retake no Panda",
        "must miss a turn",
        *one_of_names("hand size", 0, 8),
        *at_least_names("known points", (1, 3, 5, 7, 10, 14)),
        *at_most_names("known points", (-1, -3, -6)),
        *at_least_names("multiplier", (2, 3)),
        *at_least_names("hidden cards played by the meal's owner", (1, 2, 4, 6)),
        *at_least_names("hidden cards played by others", (1, 2, 3, 5)),
    ]
    known = ["{seat}: {card} is in the meal, or known to be in the hand"]
    kinds = list(card_numbers(rules))
    names = entry_names(kinds, players, TABLE, PLANES, [f"{{seat}}: {each}" for each in seat], known)
    return names + extended.extended_names(kinds, players) if is_extended(rules) else names


def _has_no_target(rules: Rules, key: str) -> bool:
    return is_playable(rules, key) and not (is_meal_key(rules, key) or has_victim(rules, key))


def action_names(rules: Rules, players: int) -> list[str]:
    """A play with no target has the number of a play on myself."""
    names = entry_names(
        list(card_numbers(rules)),
        players,
        ["pass", "block", "send nothing back", "take, spoil or send back a hidden card"],
        ["discard {card}", "take {card} into my hand", "send {card} back", "lift or spoil {card}"],
        ["give the lifted card to {seat}", "inspect {seat}"],
        ["play {card} on {seat}"],
    )
    if is_extended(rules):
        more = ("option 1, or do not react", "option 2, or react", "option 3", "option 4")
        names[: len(more)] = [f"{name}; or {also}" for name, also in zip(names, more)]
    untargeted = {f"play {key} on me": f"play {key}" for key in card_numbers(rules) if _has_no_target(rules, key)}
    return [untargeted.get(name, name) for name in names]
