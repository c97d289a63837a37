"""Reading a step, such as "each opponent: trash 1 chosen card from their meal"."""

import re
from collections.abc import Callable
from dataclasses import replace

from tacosim.games.burrito import program
from tacosim.games.burrito.cards import HEALTH_INSPECTOR, IN_HAND, IN_MEAL, IN_PILE, IN_TRASH
from tacosim.games.burrito.kinds import card_numbers, is_meal_key
from tacosim.games.burrito.language.formulas import read_formula
from tacosim.games.burrito.language.parts import (
    ALL,
    Action,
    Choice,
    Each,
    If,
    Kinds,
    Mistake,
    Place,
    Step,
    Steps,
    Term,
    every_step,
    number,
)
from tacosim.games.burrito.language.phrases import (
    OTHERS,
    ZONES,
    Context,
    is_number,
    read_kinds,
    read_number,
    read_place,
    read_who,
)
from tacosim.houserules.settings import Rules
from tacosim.limits import CARDS

PICKS = {"random": program.AT_RANDOM, "chosen": program.CHOSEN, "best": program.BEST, "worst": program.WORST}
AMOUNT = r"(\(.*\)|\w+)"
# Those with {other} concern the card's victim, the meal's owner or the attacker.
SHORT_FORMS = {
    "draw N": "move {n} cards from the pile to their hand",
    "again": "take the next turn",
    "skip": "{other}: miss 1 turn",
    "steal N": "move {n} random cards from {other}'s hand to my hand",
    "drop N": "trash {n} random cards from {other}'s hand",
    "burden N": "move {n} cards from the pile to {other}'s hand",
    "peek": "look at {other}'s hand",
    "spoil": "trash 1 chosen card from {other}'s meal",
}


def _amount(context: Context, word: str) -> Term:
    if word.startswith("("):
        return read_formula(context, word)
    return ALL if word == "all" else number(1 if word in ("a", "an") else read_number(context, word))


def _cards(context: Context, text: str, place: Place) -> Action:
    """How many, how they are picked, and of which kinds."""
    if text in ("that", "that card"):
        if context.trait != "reaction" or f"cards.{context.card}.after" not in context.rules:
            raise Mistake(
                "'that card' is the one that a reaction comes after. Give the card after = ..., or name a kind."
            )
        return Action(program.MOVE, number(1), kinds=Kinds(program.THAT_KIND, "that card"))
    text = "1 this" if text in ("this", "this card") else text
    match = re.fullmatch(rf"{AMOUNT} (?:({'|'.join(PICKS)}) )?(.+)", text)
    if not match:
        raise Mistake(f"'{text}' does not say how many of which cards. Write as in 1 random card, or all aches.")
    which, pick, among = match[3], PICKS[match[2] or "random"], CARDS
    kinds, _, last_word = which.rpartition(" of ")
    if kinds and is_number(context, last_word):
        which, among = kinds, read_number(context, last_word)
        if place.zone != IN_PILE or pick == program.AT_RANDOM or among < 1:
            raise Mistake(
                f"'of {last_word}' turns up 1 or more cards of the pile, to take a chosen, best or worst one."
            )
    among = among if place.zone == IN_PILE and pick != program.AT_RANDOM else 0
    return Action(program.MOVE, _amount(context, match[1]), kinds=read_kinds(context, which), pick=pick, among=among)


def is_action_card_only(rules: Rules, kinds: Kinds) -> bool:
    named = [key for key, card in card_numbers(rules).items() if kinds.bits >> card & 1]
    return bool(named) and not any(is_meal_key(rules, key) for key in named)


def _move(context: Context, cards: str, source: str, target: str = "the trash") -> Action:
    place, to_place = read_place(context, source), read_place(context, target)
    if place == to_place and place.who not in program.GROUPS:
        raise Mistake(f"it moves cards from {source} to the same place. Name another.")
    action = replace(_cards(context, cards, place), place=place, to_place=to_place)
    if action.kinds.bits == 1 << HEALTH_INSPECTOR:
        raise Mistake("no step moves an Inspector. Name another card, or react to it with before = ...")
    if IN_MEAL in (place.zone, to_place.zone) and is_action_card_only(context.rules, action.kinds):
        raise Mistake(f"{action.kinds.plural} never lie in a meal. Name a meal card, or another place.")
    return action


def _look(context: Context, text: str) -> Action:
    place = read_place(context, text)
    if place.zone in (IN_TRASH, IN_PILE):
        raise Mistake("a player can look at a hand or a meal. For the pile, move 1 chosen card of 3 from it.")
    return Action(program.LOOK, place=place)


def _swap(context: Context, zone: str, who: str) -> Action:
    return Action(program.EXCHANGE, place=Place(ZONES[zone], read_who(context, who)))


def _pass(context: Context, zone: str, who: str | None) -> Action:
    neighbour = read_who(context, who or "next player")
    if neighbour not in (program.NEXT, program.PREVIOUS):
        raise Mistake(f"{zone}s pass to the next player or to the previous player. For two players, use swap.")
    return Action(program.PASS_ON, place=Place(ZONES[zone], neighbour))


def _cancel(context: Context) -> Action:
    if context.trait != "reaction" or f"cards.{context.card}.before" not in context.rules:
        raise Mistake(
            "only a reaction that comes before a card can cancel it. Give the card before = ... and a reaction."
        )
    return Action(program.CANCEL)


# An example of each action, its pattern, and what reads the pattern's groups.
ACTIONS: dict[str, tuple[str, Callable[..., Action]]] = {
    "move 1 random card from leader's hand to my hand": (r"move (.+) from (.+?) to (.+)", _move),
    "trash all aches from my meal": (r"trash (.+) from (.+)", _move),
    "look at next player's hand": (r"look at (.+)", _look),
    "swap meals with leader": (r"swap (hand|meal)s? with (.+)", _swap),
    "pass hands to next player": (r"pass (hand|meal)s(?: to (.+))?", _pass),
    "miss 1 turn": (rf"miss {AMOUNT} turns?", lambda context, word: Action(program.MISS, _amount(context, word))),
    "take the next turn": ("take the next turn", lambda context: Action(program.GO_NEXT)),
    "reverse": ("reverse", lambda context: Action(program.TURN_ROUND)),
    "cancel": ("cancel", _cancel),
}


def short_form(text: str) -> tuple[str, str] | None:
    """Read a step as the key of a short form and an amount, if it is one."""
    match = re.fullmatch(rf"([a-z]+)(?: {AMOUNT}(?: cards?)?)?", text)
    key = match and match[1] + (" N" if match[2] else "")
    return (key, match[2] or "1") if match and key in SHORT_FORMS else None


def _going_round(action: Action) -> Step:
    """An action on several players' cards is carried out for each of them in turn."""
    groups = {place.who for place in (action.place, action.to_place) if place.who in program.GROUPS}
    if len(groups) > 1:
        raise Mistake("it goes round two groups of players at once. Name one, and say 'their' for the player at hand.")
    if not groups:
        return action
    source, target = (
        each._replace(who=program.THEM) if each.who in groups else each for each in (action.place, action.to_place)
    )
    return Each(groups.pop(), (replace(action, place=source, to_place=target, actor=program.ME),))


def _action(context: Context, text: str) -> Steps:
    if text == "nothing":
        return ()
    if short := short_form(text):
        other = next((name for name, trait in OTHERS.items() if trait == context.trait), "")
        if "{other}" in SHORT_FORMS[short[0]] and not other:
            in_full = SHORT_FORMS[short[0]].format(n=short[1], other="leader")
            raise Mistake(f'{text} needs a victim, and {context.trait} has none. Name a player, as in "{in_full}".')
        return read_step(context, SHORT_FORMS[short[0]].format(n=short[1], other=other))
    for pattern, read in ACTIONS.values():
        if match := re.fullmatch(pattern, text):
            return (_going_round(read(context, *match.groups())),)
    examples = [*ACTIONS, *(form.replace("N", "1") for form in SHORT_FORMS)]
    alike = [each for each in examples if each.split()[0] == text.partition(" ")[0]]
    verbs = ", ".join(each.split()[0] for each in examples)
    raise Mistake(f'write it as in "{alike[0]}".' if alike else f"'{text}' is no action. Begin with one of: {verbs}.")


def _actions(context: Context, text: str, has_subject: bool) -> Steps:
    parts = [part.strip() for part in text.split(";")]
    for short in filter(None, map(short_form, parts if has_subject else ())):
        if "{other}" in SHORT_FORMS[short[0]]:
            in_full = SHORT_FORMS[short[0]].format(n=short[1], other="them").removeprefix("them: ")
            advice = in_full.replace("them's", "their")
            raise Mistake(
                f'{short[0].split()[0]} is short for what I do to a victim. Say it in full, as in "{advice}".'
            )
    return tuple(step for part in parts for step in _action(context, part))


def _body(context: Context, text: str, has_subject: bool) -> Steps:
    head, has_colon, rest = (part.strip() for part in text.partition(":"))
    if has_colon and re.match(r"if\b", head):
        then, has_else, otherwise = rest.partition("else:")
        if has_else and re.match(r"if\b", then):
            raise Mistake('its "else:" could belong to either "if". Join the conditions with "and", or make two steps.')
        branches = (then.rstrip(" ,;"), otherwise if has_else else "nothing")
        return (If(read_formula(context, head[2:]), *(_body(context, each, has_subject) for each in branches)),)
    if has_colon and head == "choose":
        options = tuple(_actions(context, each, has_subject) for each in rest.split("|"))
        if not 2 <= len(options) <= program.OPTIONS_AT_ONCE:
            raise Mistake(f'a choice has 2 to {program.OPTIONS_AT_ONCE} options, as in "choose: draw 2 | nothing".')
        return (Choice(options),)
    if has_colon or "|" in text or re.match(r"(if|choose)\b", head):
        raise Mistake('a step goes "WHO: if CONDITION: choose: ACTION | ACTION", and may leave out any of the three.')
    return _actions(context, text, has_subject)


def read_step(context: Context, text: str) -> Steps:
    head, has_colon, rest = text.partition(":")
    if not has_colon or re.match(r"(if|choose)\b", head):
        return _body(context, text, False)
    who, body = read_who(context, head), _body(context, rest, True)
    if any(isinstance(step, Each) for step in every_step(body)):
        raise Mistake(f"it begins with '{head}:', and also goes round other players. Make two steps, or drop one.")
    return (Each(who, body),)


def _as_my_own(step: Step) -> Step:
    """Outside a step about someone else, "their" and "my" are the same."""
    if not isinstance(step, Action):
        return step
    place, to_place = (
        each._replace(who=program.ME) if each.who == program.THEM else each for each in (step.place, step.to_place)
    )
    return replace(step, place=place, to_place=to_place)


def short_form_of(context: Context, step: Step) -> tuple[str, int] | None:
    """The name and the amount of the short form that says the same as an effect, however that was spelt."""
    amount = step.amount.number if isinstance(step, Action) and step.amount else 1
    for form in SHORT_FORMS if 0 <= amount < 10 else ():
        (spelt_out,) = _action(context, form.replace("N", str(amount)))
        if _as_my_own(spelt_out) == _as_my_own(step):
            return form.removesuffix(" N"), amount
    return None


def is_draw(action: Action) -> bool:
    is_plain = action.kinds == Kinds() and action.pick == program.AT_RANDOM
    return is_plain and action.op == program.MOVE and action.place.zone == IN_PILE and action.to_place.zone == IN_HAND


def needs_open_meals(step: Step, face_down: int) -> bool:
    """True if a step, apart from its formula, depends on what a meal holds."""
    if not isinstance(step, Action) or step.op != program.MOVE or step.place.zone != IN_MEAL:
        return False
    names_kinds = step.kinds != Kinds() and bool(step.kinds.bits & face_down)
    return names_kinds or step.pick in (program.BEST, program.WORST)
