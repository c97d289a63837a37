"""The settings and variants of Taco vs. Burrito."""

from tacosim import limits
from tacosim.engine.records import State
from tacosim.errors import InputError
from tacosim.games.burrito.cards import BOX, HEALTH_INSPECTOR, KEYS
from tacosim.games.burrito.state import MAX_MULTIPLIERS
from tacosim.houserules.settings import ListOf, Rules, Setting, Switch, Whole, Word

MEALS = ("open", "secret", "super-secret")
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
    Setting("head_start", [], ListOf(Whole(-1000, 1000), 0, limits.SEATS), "Extra points for each seat"),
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
    return {key: rules[f"deck.{key}"] for key in KEYS[:HEALTH_INSPECTOR]}


def deck_size(rules: Rules) -> int:
    return sum(rules[f"deck.{key}"] for key in KEYS)


def turns_each(rules: Rules, players: int) -> int:
    """A player has about as many turns as its share of the deck has cards."""
    return max(1, deck_size(rules) // players - 2)


def check_rules(rules: Rules, players: int) -> None:
    total, dealt = deck_size(rules), players * rules["hand_size"]
    if total > limits.CARDS:
        raise InputError(f"The deck has {total} cards, and the limit is {limits.CARDS}. Lower a deck. count.")
    dealable = sum(dealt_copies(rules).values())
    if dealt > dealable or dealt == total:
        raise InputError(
            f"{players} hands of {rules['hand_size']} take {dealt} cards and must leave a draw pile, but the deck "
            f"has {dealable} besides its {total - dealable} Health Inspectors. "
            "Add cards, or lower hand_size or the number of players."
        )
    if rules["no_bueno_blocks"] == "non-food" and rules["meals"] != "open":
        raise InputError(
            'no_bueno_blocks = "non-food" needs meals = "open": being asked to block would give a '
            'face-down card away. Use "any" or "actions" with hidden meals.'
        )
    if any(rules["head_start"][players:]):
        raise InputError(
            f"head_start gives points to {len(rules['head_start'])} seats, but {players} are playing. "
            "Shorten it, or add players."
        )


def pack_rules(rules: Rules, state: State) -> None:
    packed = state.rules
    packed.deck = [rules[f"deck.{key}"] for key in KEYS]
    packed.points = [rules.get(f"points.{key}", 0) for key in KEYS]
    multipliers = [1, *rules["hot_sauce_multipliers"]]
    packed.multipliers = multipliers + multipliers[-1:] * (MAX_MULTIPLIERS + 1 - len(multipliers))
    for key in ("hand_size", "panda_retakes", "last_card_blockable", "fight_winner_plays_next", "show_hand_sizes"):
        packed[key] = rules[key]
    packed.meals = MEALS.index(rules["meals"])
    packed.food_blockable = rules["no_bueno_blocks"] == "any"
    packed.meal_cards_blockable = rules["no_bueno_blocks"] != "actions"
    packed.inspector_targeted = rules["inspector"] == "targeted"
    packed.crow_swaps = rules["crow"] == "swap"
    packed.envy_swaps_hands = rules["order_envy"] == "meal-and-hand"
    packed.empty_hand_ends_at_once = rules["empty_hand_ends"] == "at-once"
    state.head_starts[: len(rules["head_start"])] = rules["head_start"]
