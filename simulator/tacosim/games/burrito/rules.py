"""The settings and variants of Taco vs. Burrito."""

import numpy as np

from tacosim import limits
from tacosim.engine.records import Record, State
from tacosim.errors import InputError
from tacosim.games.burrito.cards import ALL_KINDS, BOX, HEALTH_INSPECTOR
from tacosim.games.burrito.kinds import card_numbers, is_meal_key, points_of
from tacosim.games.burrito.language.assembly import Assembly
from tacosim.games.burrito.language.cards import cards_of, face_down_kinds, is_extended
from tacosim.games.burrito.newcards import pack_traits
from tacosim.games.burrito.state import MAX_MULTIPLIERS, SCRIPT_VIEWS
from tacosim.houserules.settings import ListOf, Rules, Setting, Switch, Text, Whole, Word
from tacosim.houserules.teams import TEAMS

MEALS = ("open", "secret", "super-secret")
ENDINGS = ("last-card", "pile", "all-hands")
POINTS = (1, 2, 3, -1, -2, -3)

SETTINGS = (
    Setting("hand_size", 5, Whole(1, 99), "Cards dealt to each player"),
    Setting("meals", "open", Word(MEALS), "Who may look at a meal: all, its owner, or nobody"),
    Setting("show_hand_sizes", True, Switch(), "Whether players are told the size of other hands"),
    Setting("no_bueno_blocks", "any", Word(("any", "non-food", "actions")), "What a No Bueno can block"),
    Setting("last_card_blockable", False, Switch(), "Whether the card that ends the game can be blocked"),
    Setting("empty_hand_ends", "after-pile", Word(("after-pile", "at-once")), "When an empty hand ends it"),
    Setting("inspector", "self", Word(("self", "targeted")), "Whose meal a Health Inspector trashes"),
    Setting("crow", "steal", Word(("steal", "swap")), "What a Crafty Crow does"),
    Setting("order_envy", "meal-and-hand", Word(("meal-and-hand", "meal")), "What an Order Envy exchanges"),
    Setting("panda_retakes", 1, Whole(0, 9), "How often a player may take a Trash Panda with another"),
    Setting("fight_winner_plays_next", True, Switch(), "Whether a Food Fight's winner takes the next turn"),
    Setting(
        "hot_sauce_multipliers",
        [2, 4],
        ListOf(Whole(1, 1000), 1, MAX_MULTIPLIERS),
        "The multiplier for one Boss, two, and so on; more keep the last",
    ),
    Setting("head_start", [], ListOf(Whole(-1000, 1000), 0, limits.SEATS), "Extra points for each seat", by_seat=True),
    Setting(
        "extra_cards", [], ListOf(Whole(0, 10), 0, limits.SEATS), "More cards for each seat at the deal", by_seat=True
    ),
    Setting("block_draws", False, Switch(), "Whether a player draws a card after blocking"),
    Setting("reshuffles", 0, Whole(0, 3), "How often the trash becomes a new pile"),
    Setting("meal_limit", 0, Whole(0, limits.CARDS), "The cards that fill a meal, or 0 for no limit"),
    Setting("plays_per_turn", 1, Whole(1, 3), "Plays after each draw"),
    Setting("game_ends", "last-card", Word(ENDINGS), "What must run out: a hand, the pile, or every hand"),
    Setting(
        "not_as_last_card",
        [],
        ListOf(Text(40, "a card's key"), 0, ALL_KINDS, True),
        "Cards that cannot be played as the last card",
    ),
    *(
        Setting(f"deck.{key}", copies, Whole(0, limits.CARDS), f"Copies of {title}", [f"deck.{title}"])
        for key, title, copies in BOX
    ),
    *(
        Setting(
            f"points.{key}",
            points,
            Whole(1, 100) if points > 0 else Whole(-100, -1),
            f"The value of {title}",
            [f"points.{title}"],
        )
        for (key, title, _), points in zip(BOX, POINTS)
    ),
    TEAMS,
)

VARIANTS: dict[str, Rules] = {
    "classic": {},
    "secret": {"meals": "secret"},
    "super-secret": {"meals": "super-secret"},
    "no-show": {"meals": "secret", "show_hand_sizes": False},
    "craftiest-crow": {"crow": "swap"},
    "targeted-inspector": {"inspector": "targeted"},
    "triple-sauce": {"hot_sauce_multipliers": [2, 3]},
}


def dealt_copies(rules: Rules) -> dict[str, int]:
    return {key: rules[f"deck.{key}"] for key, card in card_numbers(rules).items() if card != HEALTH_INSPECTOR}


def deck_size(rules: Rules) -> int:
    return sum(rules[f"deck.{key}"] for key in card_numbers(rules))


def first_pile(rules: Rules, players: int) -> int:
    return deck_size(rules) - players * rules["hand_size"] - sum(rules["extra_cards"][:players])


def _protections(rules: Rules) -> list[str]:
    return [key for key, threats in rules.items() if key.endswith(".protects") and threats]


def check_rules(rules: Rules, players: int) -> None:
    total, dealt = deck_size(rules), players * rules["hand_size"] + sum(rules["extra_cards"][:players])
    if total > limits.CARDS:
        raise InputError(f"The deck has {total} cards, and the limit is {limits.CARDS}. Lower a deck. count.")
    dealable = sum(dealt_copies(rules).values())
    if dealt > dealable or dealt == total:
        extra = ", with extra_cards," if any(rules["extra_cards"]) else ""
        raise InputError(
            f"{players} hands of {rules['hand_size']}{extra} take {dealt} cards "
            "and must leave a draw pile, but the deck "
            f"has {dealable} besides its {total - dealable} Health Inspectors. "
            "Add cards, or lower hand_size or the number of players."
        )
    if rules["no_bueno_blocks"] == "non-food" and rules["meals"] != "open":
        raise InputError(
            'no_bueno_blocks = "non-food" needs meals = "open": being asked to block would give a '
            'face-down card away. Use "any" or "actions" with hidden meals.'
        )
    for key, gift in (("head_start", "points"), ("extra_cards", "cards")):
        if any(rules[key][players:]):
            raise InputError(
                f"{key} gives {gift} to {len(rules[key])} seats, but {players} are playing. Shorten it, or add players."
            )
    if rules["game_ends"] != "last-card" and rules["empty_hand_ends"] != "after-pile":
        raise InputError(
            f'game_ends = "{rules["game_ends"]}" needs empty_hand_ends = "after-pile": it waits for the pile to run '
            "out. Change one of the two."
        )


def caveat(rules: Rules) -> str:
    bosses, multipliers = rules["deck.hot_sauce_boss"], rules["hot_sauce_multipliers"]
    if bosses <= len(multipliers):
        return ""
    return (
        f"The deck has {bosses} Bosses, but hot_sauce_multipliers stops at {len(multipliers)}, so more of them still "
        f"give x{multipliers[-1]}. The rulebook doubles for each: to follow it, lengthen the list."
    )


def script_view(rules: Rules) -> np.dtype:
    return SCRIPT_VIEWS[min(kinds for kinds in SCRIPT_VIEWS if kinds >= len(card_numbers(rules)))]


def _pack_cards(rules: Rules, packed: Record) -> None:
    numbers = card_numbers(rules)
    packed.kinds = len(numbers)
    for key, card in numbers.items():
        packed.deck[card], packed.points[card] = rules[f"deck.{key}"], points_of(rules, key)
        pack_traits(rules, key, packed.traits[card])
        is_meal = is_meal_key(rules, key)
        is_exempt = {"any": False, "non-food": points_of(rules, key) > 0, "actions": is_meal}[rules["no_bueno_blocks"]]
        packed._meal_cards |= is_meal << card
        packed._blockable |= (not is_exempt) << card
    packed._bars_plays = bool(rules["meal_limit"] or rules["not_as_last_card"] or _protections(rules))
    packed._face_down_cards, packed._is_extended = face_down_kinds(rules), is_extended(rules)
    Assembly(rules, cards_of(rules)).write(packed)


def pack_rules(rules: Rules, state: State) -> None:
    packed = state.rules
    _pack_cards(rules, packed)
    multipliers = [1, *rules["hot_sauce_multipliers"]]
    packed.multipliers = multipliers + multipliers[-1:] * (MAX_MULTIPLIERS + 1 - len(multipliers))
    for key in ("hand_size", "panda_retakes", "last_card_blockable", "fight_winner_plays_next", "show_hand_sizes"):
        packed[key] = rules[key]
    for key in ("block_draws", "reshuffles", "meal_limit", "plays_per_turn"):
        packed[key] = rules[key]
    packed.game_ends = ENDINGS.index(rules["game_ends"])
    packed.teams = rules["teams"]
    packed.meals = MEALS.index(rules["meals"])
    packed.food_blockable = rules["no_bueno_blocks"] == "any"
    packed.meal_cards_blockable = rules["no_bueno_blocks"] != "actions"
    packed.inspector_targeted = rules["inspector"] == "targeted"
    packed.crow_swaps = rules["crow"] == "swap"
    packed.envy_swaps_hands = rules["order_envy"] == "meal-and-hand"
    packed.empty_hand_ends_at_once = rules["empty_hand_ends"] == "at-once"
    state.head_starts[: len(rules["head_start"])] = rules["head_start"]
    state.extra_cards[: len(rules["extra_cards"])] = rules["extra_cards"]
