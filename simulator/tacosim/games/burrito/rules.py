"""The settings, variants and new cards of Taco vs. Burrito, and the figures that its games leave."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tacosim import limits
from tacosim.engine.cards import kinds_in
from tacosim.engine.game import SERVED_ON
from tacosim.engine.loop import ASSOCIATED, CORE_SEAT_FIGURES, KINDS_IN_A_FIGURE, SEAT_FIGURE_SLOTS
from tacosim.engine.records import Record, State
from tacosim.errors import InputError, unknown
from tacosim.games.burrito.cards.build import (
    Assembly,
    cards_of,
    face_down_kinds,
    guessed_traits,
    idleness,
    is_extended,
    read_cards,
)
from tacosim.games.burrito.cards.english import describe
from tacosim.games.burrito.cards.formulas import formulas_for_views
from tacosim.games.burrito.cards.parse import Action, every_step, formula_of
from tacosim.games.burrito.cards.program import LARGEST_NUMBER
from tacosim.games.burrito.codes import (
    ALL_KINDS,
    BOX,
    HEALTH_INSPECTOR,
    HOT_SAUCE_BOSS,
    KEYS,
    KINDS,
    MEAL_KINDS,
    NEW_KINDS,
    PRINTED_TITLES,
    card_numbers,
    card_titles,
    has_trait,
    is_meal_key,
    points_of,
)
from tacosim.games.burrito.helpers import name_code
from tacosim.games.burrito.state import MAX_MULTIPLIERS, SCRIPT_VIEWS
from tacosim.games.burrito.table import goes_in_meals
from tacosim.houserules.settings import (
    TEAMS,
    ListOf,
    NewCards,
    Rules,
    Setting,
    Switch,
    Text,
    Whole,
    Word,
    find_card,
    new_card_names,
    plain_text,
)
from tacosim.jit.build import routine

# What a finished game leaves in its row.

MEAL_POINTS = "meal points"
FATES = {
    "boss_blocked": "Blocked when played",
    "boss_stolen": "Taken from the meal by another's Crow",
    "boss_swapped": "Swapped away by an Order Envy",
    "boss_inspected": "Trashed by an Inspector",
    "boss_negative": "Multiplies a negative meal at the end",
    "boss_positive": "Multiplies a positive meal at the end",
}
FIGURES = ("tied", SERVED_ON)
PRINTED_SEAT_FIGURES = (*KEYS[:MEAL_KINDS], ASSOCIATED[0], *FATES, MEAL_POINTS)
FIRST_ASSOCIATED, FIRST_FATE = MEAL_KINDS, MEAL_KINDS + 1
FIRST_NEW_CARD = len(PRINTED_SEAT_FIGURES)


def _new_meal_cards(rules: Rules) -> list[str]:
    return [name for name in new_card_names(rules) if is_meal_key(rules, name)]


def seat_figures(rules: Rules) -> list[str]:
    has_many_kinds = KINDS + len(new_card_names(rules)) > KINDS_IN_A_FIGURE
    return [*PRINTED_SEAT_FIGURES, *_new_meal_cards(rules), *(ASSOCIATED[1:] if has_many_kinds else ())]


def plain_figures(rules: Rules) -> list[str]:
    return ["tied", *KEYS[:MEAL_KINDS], *_new_meal_cards(rules)]


def scored_again(by_seat: Callable[[str], np.ndarray], played: Rules, other: Rules) -> np.ndarray:
    """Each seat's score, had the same meals been multiplied by other rules."""
    bosses = by_seat(KEYS[HOT_SAUCE_BOSS])
    before, after = (np.take([1, *each["hot_sauce_multipliers"]], bosses, mode="clip") for each in (played, other))
    return by_seat("score") + by_seat(MEAL_POINTS) * (after - before)


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0], figures[1] = state.tied, state.served_on
    for seat in range(state.players):
        player, row = state.seats[seat], seat_figures[seat * SEAT_FIGURE_SLOTS :]
        for card in range(MEAL_KINDS):
            row[card] = player.meal[card]
        slot = FIRST_NEW_CARD
        for card in range(KINDS, state.rules.kinds):
            row[slot] = player.meal[card]
            slot += goes_in_meals(state.rules, card)
        if not state.tracking:
            continue
        associated = state.actions_played[seat] | kinds_in(player.meal)
        row[slot], row[FIRST_ASSOCIATED] = divmod(associated, 1 << KINDS_IN_A_FIGURE)
        for fate in range(4):
            row[FIRST_FATE + fate] = state.boss_fates[seat, fate]
        row[FIRST_FATE + 4] = player.meal[HOT_SAUCE_BOSS] if player.points < 0 else 0
        row[FIRST_FATE + 5] = player.meal[HOT_SAUCE_BOSS] if player.points > 0 else 0
        row[FIRST_FATE + 6] = player.points


# The cards that house rules add: their settings, and the traits that the engine and scripts read.

THREATS = {
    "crafty_crow": "protects_from_crow",
    "order_envy": "protects_from_envy",
    "health_inspector": "protects_from_inspector",
}
# Words that rows, events and `value --card` use for other things.
RESERVED = ("all", "ordinary", "unknown", "seat", "won", "arm", "game_id", *CORE_SEAT_FIGURES, *PRINTED_SEAT_FIGURES)
LONGEST_TEXT, MOST_LINES = 300, 8
NUMBER = Whole(-LARGEST_NUMBER, LARGEST_NUMBER)
EXAMPLE = f"""\
Up to {NEW_KINDS} new kinds of card, each a table at the end of the file. To try one, remove the # before its lines.

[cards.guacamole]  # a meal card
copies = 3
points = 5  # from -100 to 100
protects = ["crafty_crow"]  # also order_envy and health_inspector

[cards.olives]  # a set
copies = 4
bonus = "[1, 4, 9][count(this)]"

[cards.siesta]  # an action card
title = "Long Siesta"
copies = 2
effects = ["each opponent: miss 1 turn", "draw 1"]
"""


class Wording:
    """A step, a formula or a list of kinds. Its case, spaces and curly quotes do not matter."""

    def __init__(self, what: str) -> None:
        self.wanted = f"{what} in quotes, of up to {LONGEST_TEXT} characters"

    def clean(self, value: Any) -> str:
        one_line = " ".join(value.split()) if isinstance(value, str) else value
        text = re.sub("[\u2018\u2019\u02bc]", "'", plain_text(Text(LONGEST_TEXT, "").clean(one_line))).lower()
        short = re.fullmatch(r"(draw|steal|drop|burden)[\s_]*0?(\d+)", text)
        return f"{short[1]} {short[2]}" if short else text.removesuffix(".").replace(" :", ":")


class Formula(Wording):
    def clean(self, value: Any) -> Any:
        try:
            return NUMBER.clean(value)
        except ValueError:
            return super().clean(value)


class KindsOfCard(Wording):
    def clean(self, value: Any) -> str:
        return super().clean(" or ".join(map(str, value)) if isinstance(value, list) else value)


@functools.lru_cache(maxsize=256)
def card_settings(name: str) -> list[Setting]:
    """A new card's settings have no defaults: the rules hold only those that were given."""
    key, formula, kinds = f"cards.{name}", Formula("a number, or a formula"), KindsOfCard("kinds of card")
    steps = ListOf(Wording("a step"), 1, MOST_LINES, True)
    title = Text(40, "a name of up to 40 characters, in quotes")
    return [
        Setting(f"{key}.title", None, title, "Its name for people", [f"{key}.name"]),
        Setting(f"deck.{name}", None, Whole(0, limits.CARDS), "Its copies", [f"{key}.copies"]),
        Setting(f"{key}.points", None, Whole(-100, 100), "Its printed points", [f"points.{name}"]),
        Setting(f"{key}.protects", None, ListOf(Word(tuple(THREATS)), 0, len(THREATS), True), "What it guards from"),
        Setting(f"{key}.effects", None, steps, "What an action card does"),
        Setting(f"{key}.worth", None, formula, "What each copy scores in a meal, in place of its printed points"),
        Setting(f"{key}.bonus", None, formula, "What a meal that holds it gets, once"),
        Setting(f"{key}.worth_in_hand", None, formula, "What each copy scores in a hand at the end"),
        Setting(f"{key}.when_served", None, steps, "What it does when it is played into a meal"),
        Setting(f"{key}.each_turn", None, steps, "What it does from a meal, as its owner's turn starts"),
        Setting(f"{key}.when_drawn", None, steps, "What it does as a turn's ordinary draw"),
        Setting(f"{key}.when_discarded", None, steps, "What it does when it is discarded"),
        Setting(f"{key}.before", None, kinds, "The cards before which it reacts"),
        Setting(f"{key}.after", None, kinds, "The cards after which it reacts"),
        Setting(f"{key}.reaction", None, steps, "What it does then"),
        Setting(f"{key}.optional", None, Switch(), "Whether its holder is asked first"),
    ]


def _finish_cards(rules: dict[str, Any], origins: Mapping[str, str]) -> None:
    cards, unused_numbers = read_cards(rules, origins)
    for key in unused_numbers:
        if key in origins:
            traits = [
                each.aliases[0] if each.key.startswith("deck.") else each.key
                for each in card_settings(key.split(".")[1])
            ]
            raise InputError(
                f"{unknown('setting', key, traits, origins[key])} A named number must be used by its card."
            )
        del rules[key]  # a formula that used it has been replaced
    Assembly(rules, cards)  # which checks the limits


def finish_rules(rules: dict[str, Any], origins: Mapping[str, str]) -> None:
    _finish_cards(rules, origins)
    titles, where = card_titles(rules), origins.get("not_as_last_card", "")
    names = {key: (title, key) for key, title in titles.items()}
    barred = {find_card(typed, names, f" in not_as_last_card{where}", hint=1) for typed in rules["not_as_last_card"]}
    if "no_bueno" in barred:
        raise InputError(f"not_as_last_card{where} cannot hold no_bueno, which is no play of its own. Remove it.")
    rules["not_as_last_card"] = [key for key in titles if key in barred]


def has_victim(rules: Rules, key: str) -> bool:
    if key in KEYS:
        return key in ("crafty_crow", "order_envy")
    return not is_meal_key(rules, key) and cards_of(rules)[key].names_other


def is_playable(rules: Rules, key: str) -> bool:
    if key in KEYS:
        return key not in ("no_bueno", "health_inspector")
    return is_meal_key(rules, key) or has_trait(rules, key, "effects")


def pack_traits(rules: Rules, key: str, traits: Record) -> None:
    traits["_name"] = name_code(key)
    traits["is_meal_card"], traits["is_playable"] = is_meal_key(rules, key), is_playable(rules, key)
    traits["not_as_last_card"], traits["has_victim"] = key in rules["not_as_last_card"], has_victim(rules, key)
    for threat in rules.get(f"cards.{key}.protects", ()):
        traits[THREATS[threat]] = True
    if key not in KEYS:
        card = cards_of(rules)[key]
        for name, value in {**card.short_effects, **guessed_traits(rules, card)}.items():
            traits[name] = value


def _is_named(rules: Rules, key: str) -> bool:
    """True if some card counts or moves this kind by its name."""
    cards, bit = cards_of(rules).values(), 1 << card_numbers(rules)[key]
    steps = [step for card in cards for each in card.steps.values() for step in every_step(each)]
    formulas = [*(each for card in cards for each in card.formulas.values()), *filter(None, map(formula_of, steps))]
    named = [term.kinds for formula in formulas for term in formula.parts()]
    named += [step.kinds for step in steps if isinstance(step, Action)]
    return any(kinds.bits & bit and kinds.singular != "card" for kinds in named)


def does_nothing(rules: Rules, key: str) -> bool:
    """Even a blank card can be a bluff under hidden meals, or fill a meal that has a limit."""
    card = cards_of(rules)[key]
    has_rule = (
        points_of(rules, key) or rules.get(f"cards.{key}.protects") or card.formulas or "" in idleness(rules, card)
    )
    takes_room = is_meal_key(rules, key) and (rules["meals"] != "open" or rules["meal_limit"])
    return not (has_rule or takes_room or _is_named(rules, key))


def needs_no_play(rules: Rules, key: str) -> bool:
    return has_trait(rules, key, "when_drawn", "when_discarded") or not (
        is_playable(rules, key) or has_trait(rules, key, "reaction")
    )


NEW_CARDS = NewCards(
    NEW_KINDS,
    (*KEYS, *PRINTED_TITLES.values(), *RESERVED),
    card_settings,
    NUMBER,
    EXAMPLE,
    describe,
    does_nothing,
    needs_no_play,
)


def with_partners_as_opponents(rules: Rules) -> Rules:
    """Rules that say today what these said when a card's opponents were all the other players."""
    words = {
        "each opponent": "each other player",
        "random opponent": "random other player",
        "(?<!overall )leader": "other leader",
        "(?<!overall )last": "other last",
    }

    def reworded(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(reworded, value))
        for old, new in words.items() if isinstance(value, str) else ():
            value = re.sub(rf"\b{old}\b", new, value)
        return value

    texts = [key for key in rules if key.startswith("cards.") and not key.endswith(".title") and rules.get("teams")]
    return {**rules, **{key: reworded(rules[key]) for key in texts}}


# The settings and variants of Taco vs. Burrito.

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
    packed._formulas = formulas_for_views().address if packed._has_formulas else 0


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
