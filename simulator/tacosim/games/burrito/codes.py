"""The numbers of the cards, moves and phases, and the kinds of card under some rules."""

import re
from collections import Counter

from tacosim.houserules.settings import Rules, new_card_names

# The cards, and the names of what can be done with them.

FOOD1, FOOD2, FOOD3, ACHE1, ACHE2, ACHE3, HOT_SAUCE_BOSS = range(7)
TRASH_PANDA, CRAFTY_CROW, ORDER_ENVY, FOOD_FIGHT, NO_BUENO, HEALTH_INSPECTOR = range(7, 13)
MEAL_KINDS = 7
KINDS = 13
NEW_KINDS = 24  # the most that house rules may add; their numbers start at KINDS
ALL_KINDS = KINDS + NEW_KINDS
ANY_KIND = 2**ALL_KINDS - 1  # a set of kinds has a bit for each

# Key, printed name and copies in the box, in the order of the constants.
BOX = (
    ("food1", "Food +1", 8),
    ("food2", "Food +2", 8),
    ("food3", "Food +3", 8),
    ("ache1", "Tummy Ache -1", 2),
    ("ache2", "Tummy Ache -2", 3),
    ("ache3", "Tummy Ache -3", 3),
    ("hot_sauce_boss", "Hot Sauce Boss", 2),
    ("trash_panda", "Trash Panda", 4),
    ("crafty_crow", "Crafty Crow", 4),
    ("order_envy", "Order Envy", 2),
    ("food_fight", "Food Fight", 4),
    ("no_bueno", "No Bueno", 6),
    ("health_inspector", "Health Inspector", 2),
)
KEYS = tuple(key for key, _, _ in BOX)

# Moves. Public events use the same names, with CARRY for a card that a Crow moves.
PLAY, DISCARD, BLOCK, PASS, SALVAGE, CLAIM, LIFT, GIVE, SEND_BACK, KEEP, INSPECT, CARRY = range(1, 13)
# What only a replay tells.
DEAL, BEGIN, DRAW, BLOCKED, SERVE, SWAP, FLIP, FIGHT_WON, FIGHT_OFF, LAST_CARD, END, TIE_BREAK = range(13, 25)
# The effects of new cards, and what they do. SPOIL is also a move, and it and DROP are public events.
SPOIL, DROP, STEAL, PEEK, SKIP, AGAIN = range(25, 31)
# What else house rules bring to a replay.
SKIPPED, RESHUFFLE, EMPTY_HANDED, SPARED = range(32, 36)
# The other moves that new cards ask for. REACT is also a public event.
TAKE, SEND, OPTION, REACT, DECLINE = range(36, 41)
# What else they bring to a replay.
ACTS, CANCELLED, REVERSE, SEE, PEEK_AT_MEAL, SWAP_HANDS, SWAP_MEALS, PASS_HAND, PASS_MEAL, STILL_HELD = range(41, 51)
# A public event for any other card that they move: MOVED + ZONE_COUNT * where it left + where it went.
MOVED = 52
ZONE_COUNT = 4
IN_HAND, IN_MEAL, IN_TRASH, IN_PILE = range(ZONE_COUNT)

# What is being decided.
TURN, BLOCKING, SALVAGING, CLAIMING, LIFTING, GIVING, SENDING_BACK, INSPECTING, SPOILING = range(9)
PICKING, CHOOSING, REACTING = range(9, 12)
# What the engine does next, between decisions.
GAME_OVER, CONTESTED, STANDING, PLAY_OVER, DRAWING, ACTING = range(12, 18)

OPEN, SECRET, SUPER_SECRET = range(3)
ON_LAST_CARD, ON_EMPTY_PILE, ON_ALL_HANDS = range(3)
HIDDEN = -1

# What befalls a player's Bosses.
BOSS_BLOCKED, BOSS_STOLEN, BOSS_SWAPPED, BOSS_INSPECTED = range(4)


# The kinds of card under some rules: their numbers, titles and printed points, and which go into meals.

PRINTED_TITLES = {key: title for key, title, _ in BOX}
MEAL_TRAITS = ("points", "worth", "bonus", "protects", "when_served", "each_turn")
HAND_TRAITS = ("worth_in_hand", "when_drawn", "when_discarded", "reaction")


def card_numbers(rules: Rules) -> dict[str, int]:
    return {key: card for card, key in enumerate((*KEYS, *new_card_names(rules)))}


def points_of(rules: Rules, key: str) -> int:
    return rules.get(f"points.{key}", rules.get(f"cards.{key}.points", 0))


def card_titles(rules: Rules) -> dict[str, str]:
    """Food and Tummy Aches go by their true points. Cards that would then share a title get their keys too."""
    titles = {key: re.sub(r"[+-]\d", f"{points_of(rules, key):+}", title) for key, title in PRINTED_TITLES.items()}
    titles |= {name: rules[f"cards.{name}.title"] for name in new_card_names(rules)}
    uses = Counter(titles.values())
    return {key: f"{title} ({key})" if uses[title] > 1 else title for key, title in titles.items()}


def has_trait(rules: Rules, key: str, *traits: str) -> bool:
    return any(f"cards.{key}.{trait}" in rules for trait in traits)


def is_meal_key(rules: Rules, key: str) -> bool:
    """A new card with no rule at all is a blank meal card."""
    if key in KEYS:
        return key in KEYS[:MEAL_KINDS]
    return has_trait(rules, key, *MEAL_TRAITS) or not has_trait(rules, key, "effects", *HAND_TRAITS)
