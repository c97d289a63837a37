"""Reading the steps and formulas of a new card."""

import ast
import functools
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from tacosim.errors import InputError, unknown
from tacosim.games.burrito.cards import program
from tacosim.games.burrito.codes import (
    ANY_KIND,
    HEALTH_INSPECTOR,
    IN_HAND,
    IN_MEAL,
    IN_PILE,
    IN_TRASH,
    card_numbers,
    card_titles,
    is_meal_key,
    points_of,
)
from tacosim.houserules.settings import Rules, find_card, fold
from tacosim.limits import CARDS

# The parts that a new card is made of, once it has been read.


class Mistake(ValueError):
    """Something is wrong with a step or a formula. The message gives the fix, and the reader adds the place."""


class Place(NamedTuple):
    zone: int = IN_HAND
    who: int = program.THEM


class Kinds(NamedTuple):
    bits: int = ANY_KIND
    singular: str = "card"
    plural: str = "cards"


@dataclass(frozen=True)
class Term:
    """A formula, or a part of one. A table's entries follow its index among the operands."""

    op: int
    operands: tuple["Term", ...] = ()
    number: int = 0
    kinds: Kinds = Kinds()
    place: Place = Place()
    die: int = 0  # of a roll: its place in the text, since a chain of comparisons has one roll twice

    @functools.cached_property
    def size(self) -> int:
        return 1 + sum(operand.size for operand in self.operands)

    def parts(self) -> Iterator["Term"]:
        yield self
        for operand in self.operands:
            yield from operand.parts()


def number(value: int) -> Term:
    return Term(program.NUMBER, number=value)


ALL = number(program.LARGEST_NUMBER)


@dataclass(frozen=True)
class Action:
    op: int
    amount: Term | None = None
    place: Place = Place()
    to_place: Place = Place()
    kinds: Kinds = Kinds()
    pick: int = program.AT_RANDOM
    among: int = 0  # cards of the pile
    actor: int = program.THEM


@dataclass(frozen=True)
class Each:
    """The body is carried out with THEM as each seat of `who`."""

    who: int
    body: "Steps"


@dataclass(frozen=True)
class If:
    condition: Term
    then: "Steps"
    otherwise: "Steps" = ()


@dataclass(frozen=True)
class Choice:
    options: tuple["Steps", ...]


Step: TypeAlias = Action | Each | If | Choice
Steps: TypeAlias = tuple[Step, ...]


def every_step(steps: Steps) -> Iterator[Step]:
    for step in steps:
        yield step
        match step:
            case Each(_, body):
                yield from every_step(body)
            case If(_, then, otherwise):
                yield from every_step(then + otherwise)
            case Choice(options):
                yield from every_step(sum(options, ()))


def formula_of(step: Step) -> Term | None:
    return step.condition if isinstance(step, If) else step.amount if isinstance(step, Action) else None


def whom_it_names(step: Step) -> set[int]:
    """Find the players that a step itself names, leaving out the steps within it."""
    formula = formula_of(step)
    named = {term.place.who for term in formula.parts()} if formula else set()
    if isinstance(step, Action):
        return named | {step.place.who, step.to_place.who}
    return named | {step.who} if isinstance(step, Each) else named


@dataclass(frozen=True)
class Card:
    key: str
    formulas: Mapping[str, Term]  # by their keys: worth, bonus and worth_in_hand
    steps: Mapping[int, Steps]  # by their moments
    short_effects: Mapping[str, int]  # how many cards, or times, each short form among its effects comes to
    long_effects: Steps  # the rest of its effects
    reacts_to: Kinds | None
    is_optional: bool

    @property
    def options(self) -> list[Steps]:
        """List the options of all the card's choices. A move names one by its place here, counted from 1."""
        choices = (step for steps in self.steps.values() for step in every_step(steps) if isinstance(step, Choice))
        return [option for choice in choices for option in choice.options]

    @property
    def names_other(self) -> bool:
        """True if playing it concerns a victim, or the owner of the meal that it goes into."""
        return any(program.OTHER in whom_it_names(each) for each in every_step(self.steps.get(program.WHEN_PLAYED, ())))


# Reading the phrases that steps and formulas share: whom, where, which cards and which number.

WHO = {
    "me": program.ME,
    "them": program.THEM,
    "next player": program.NEXT,
    "previous player": program.PREVIOUS,
    "leader": program.LEADER,
    "last": program.LAST,
    "other leader": program.OTHER_LEADER,
    "other last": program.OTHER_LAST,
    "overall leader": program.OVERALL_LEADER,
    "overall last": program.OVERALL_LAST,
    "random opponent": program.RANDOM_OPPONENT,
    "each opponent": program.OPPONENTS,
    "random other player": program.RANDOM_OTHER,
    "each other player": program.OTHER_PLAYERS,
    "each partner": program.PARTNERS,
    "everyone": program.ALL_PLAYERS,
}
OTHER_SPELLINGS = {"each player": "everyone", "next": "next player", "previous": "previous player"}
POSSESSIVES = {"my": "me", "their": "them", "its": "them"}
OTHERS = {"victim": "effects", "owner": "when_served", "attacker": "reaction"}  # each with the key that has one
ZONES = {"hand": IN_HAND, "meal": IN_MEAL, "trash": IN_TRASH, "pile": IN_PILE}
GROUPS: dict[str, Callable[[Rules, str], bool]] = {
    "food": lambda rules, key: points_of(rules, key) > 0,
    "ache": lambda rules, key: points_of(rules, key) < 0,
    "meal card": is_meal_key,
    "action card": lambda rules, key: not is_meal_key(rules, key),
}


@dataclass(frozen=True)
class Context:
    """What the words of one key of one card can refer to."""

    rules: Rules
    card: str
    trait: str
    numbers: Mapping[str, int]
    used_numbers: set[str]


def without_article(text: str) -> str:
    return re.sub(r"^(the|a|an) ", "", text.strip())


def read_who(context: Context, text: str) -> int:
    word = without_article(text)
    word = OTHER_SPELLINGS.get(word, word)
    own_other = [name for name, trait in OTHERS.items() if trait == context.trait]
    if word in own_other:
        return program.OTHER
    if word in OTHERS:
        fix = f"Write {own_other[0]} here" if own_other else "Name another player, such as leader or next player"
        raise Mistake(f"only a card's {OTHERS[word]} can name its {word}. {fix}.")
    if word not in WHO:
        raise Mistake(str(unknown("player", word, [*own_other, *WHO])))
    return WHO[word]


def read_place(context: Context, text: str) -> Place:
    owner, _, zone = without_article(text).rpartition(" ")
    if zone not in ZONES or bool(owner) != (ZONES[zone] <= IN_MEAL):
        raise Mistake(f"'{text}' is no place. Write the pile, the trash, or a hand or a meal: my hand, leader's meal.")
    if not owner:
        return Place(ZONES[zone])
    return Place(ZONES[zone], read_who(context, POSSESSIVES.get(owner, owner.removesuffix("'s"))))


def kinds_of_keys(rules: Rules, keys: list[str]) -> int:
    numbers = card_numbers(rules)
    return sum(1 << numbers[key] for key in set(keys))


def _one_kind(context: Context, text: str) -> Kinds:
    rules, word = context.rules, without_article(text)
    keys = [key for key in card_numbers(rules) if key != "health_inspector"]
    if word in ("card", "cards"):
        return Kinds(ANY_KIND)
    if (name := word.removesuffix("s")) in GROUPS:
        return Kinds(kinds_of_keys(rules, [key for key in keys if GROUPS[name](rules, key)]), name, f"{name}s")
    titles = card_titles(rules)
    names = {key: (title, key, f"{key}s") for key, title in titles.items()}
    try:
        key = context.card if word in ("this", "this card") else find_card(word, names, hint=1)
    except InputError as error:
        raise Mistake(f"{error} Groups are card, food, ache, meal card and action card.") from None
    return Kinds(kinds_of_keys(rules, [key]), titles[key], f"{titles[key]} cards")


def read_kinds(context: Context, text: str) -> Kinds:
    parts = [_one_kind(context, each) for each in re.split(r",? or |, ", text)]
    bits = 0
    for part in parts:
        bits |= part.bits
    return Kinds(bits, " or ".join(part.singular for part in parts), " or ".join(part.plural for part in parts))


def is_number(context: Context, word: str) -> bool:
    return word.isdecimal() or fold(word) in map(fold, context.numbers)


def read_number(context: Context, word: str) -> int:
    """Digits, or one of the card's named numbers."""
    if word.isdecimal():
        if len(word) > 9 or int(word) > program.LARGEST_NUMBER:
            raise Mistake(f"{word} is past the limit of {program.LARGEST_NUMBER:,}. Use a smaller number.")
        return int(word)
    name = next((name for name in context.numbers if fold(name) == fold(word)), None)
    if name is None:
        raise Mistake(
            f"'{word}' is no number. Write digits, count({word}), or give the card a line such as {word} = 2."
        )
    context.used_numbers.add(name)
    return context.numbers[name]


# Reading a formula. Python's parser finds its shape, and nothing in it is ever run.

MEASURES = {
    "count": program.COUNT,
    "points": program.POINTS,
    "kinds": program.DIFFERENT,
    "most": program.MOST,
    "fewest": program.FEWEST,
    "score": program.SCORE,
}
EXTREMES = {"min": program.SMALLER, "max": program.LARGER}
OPERATORS = {
    ast.Add: program.PLUS,
    ast.Sub: program.MINUS,
    ast.Mult: program.TIMES,
    ast.FloorDiv: program.DIVIDED,
    ast.Div: program.DIVIDED,
    ast.Lt: program.BELOW,
    ast.LtE: program.AT_MOST,
    ast.Eq: program.EQUAL,
    ast.NotEq: program.UNEQUAL,
    ast.And: program.BOTH,
    ast.Or: program.EITHER,
}
MIRRORED: dict[type, type] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
# What a measure counts is a phrase, and no Python, so it is put in quotes first.
MEASURE = re.compile(rf"\b({'|'.join(MEASURES)}) ?\(([^()]*)\)")
ADVICE = 'Write numbers, + - * /, comparisons such as == and >=, and, or, not, and "A if CONDITION else B".'


def _measure(context: Context, name: str, phrase: str) -> Term:
    if name == "score":
        return Term(program.SCORE, place=Place(IN_MEAL, read_who(context, phrase)))
    which, has_place, where = phrase.rpartition(" in ")
    place = read_place(context, where) if has_place else Place(IN_MEAL)
    kinds = read_kinds(context, which if has_place else phrase)
    if place.zone == IN_PILE and (name != "count" or kinds.bits != ANY_KIND):
        raise Mistake("nobody may look through the pile. Only count(cards in the pile) can be asked of it.")
    if name in ("most", "fewest") and place.who not in program.GROUPS:
        raise Mistake(f"{name} compares several players. Write {name}({kinds.singular} in each opponent's meal).")
    return Term(MEASURES[name], kinds=kinds, place=place)


def _constant(context: Context, node: ast.expr, what: str) -> Term:
    term = _term(context, node)
    if term.op != program.NUMBER:
        raise Mistake(f"{what} must be a plain number, or one of the card's named numbers.")
    return term


def _joined(op: int, terms: list[Term]) -> Term:
    return functools.reduce(lambda first, second: Term(op, (first, second)), terms)


def _call(context: Context, name: str, arguments: list[ast.expr]) -> Term:
    match arguments:
        case [ast.Constant(str(phrase))] if name in MEASURES:
            return _measure(context, name, phrase)
        case [_, _, *_] if name in EXTREMES:
            return _joined(EXTREMES[name], [_term(context, each) for each in arguments])
        case [sides] if name == "roll" and (count := _constant(context, sides, "a die's sides").number) > 0:
            return Term(program.ROLL, number=count, die=sides.col_offset)
    if name in (*MEASURES, *EXTREMES, "roll"):
        raise Mistake(f"{name} cannot take that. Write as in count(food in my hand), min(2, players) or roll(6).")
    raise Mistake(str(unknown("function", name, [*MEASURES, *EXTREMES, "roll"])))


def _compared(left: Term, operator: ast.cmpop, right: Term) -> Term:
    if type(operator) in MIRRORED:
        return _compared(right, MIRRORED[type(operator)](), left)
    if type(operator) not in OPERATORS:
        raise Mistake(f"that comparison is not in the language. {ADVICE}")
    return Term(OPERATORS[type(operator)], (left, right))


def _term(context: Context, node: ast.expr) -> Term:
    def terms(*nodes: ast.expr) -> list[Term]:
        return [_term(context, each) for each in nodes]

    match node:
        case ast.Constant(int(value)):
            return number(read_number(context, str(int(value))))
        case ast.Name("players"):
            return Term(program.PLAYERS)
        case ast.Name("printed"):
            return number(points_of(context.rules, context.card))
        case ast.Name(name):
            return number(read_number(context, name))
        case ast.UnaryOp(ast.UAdd(), operand):
            return _term(context, operand)
        case ast.UnaryOp(ast.USub(), operand):
            term = _term(context, operand)
            return number(-term.number) if term.op == program.NUMBER else Term(program.MINUS, (number(0), term))
        case ast.UnaryOp(ast.Not(), operand):
            return Term(program.EQUAL, (_term(context, operand), number(0)))
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            return _joined(OPERATORS[type(operator)], terms(left, right))
        case ast.BoolOp(joiner, values):
            return _joined(OPERATORS[type(joiner)], terms(*values))
        case ast.Compare(first, operators, others):
            sides = terms(first, *others)
            chain = _joined(program.BOTH, [_compared(*link) for link in zip(sides, operators, sides[1:])])
            if chain.size > program.MOST_TERMS:  # each chain doubles what lies within it
                raise Mistake(f"it has more than the limit of {program.MOST_TERMS} parts. Use fewer comparisons.")
            return chain
        case ast.IfExp(condition, then, otherwise):
            return Term(program.SELECT, tuple(terms(condition, then, otherwise)))
        case ast.Subscript(ast.List([_, *_] as entries), index):
            table = [_constant(context, each, "a table's entry") for each in entries]
            return Term(program.ENTRY, (_term(context, index), *table), len(table))
        case ast.Call(ast.Name(name), arguments, []):
            return _call(context, name, arguments)
        case ast.List():
            raise Mistake("a table needs an index after it, as in [1, 3, 6][count(this)].")
    raise Mistake(f"'{ast.unparse(node)}' is not in the language. {ADVICE}")


def _depth(term: Term) -> int:
    """How many numbers wait on the engine's stack at once."""
    operands = term.operands[:1] if term.op == program.ENTRY else term.operands
    return max((waiting + _depth(each) for waiting, each in enumerate(operands)), default=1)


def read_formula(context: Context, text: str) -> Term:
    quoted = MEASURE.sub(lambda call: f"{call[1]}({call[2].strip()!r})", text.strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(quoted, mode="eval")
    except (SyntaxError, ValueError):
        raise Mistake(f"'{text}' is no formula. Check its brackets. {ADVICE}") from None
    term = _term(context, tree.body)
    if _depth(term) > program.DEEPEST_FORMULA:
        raise Mistake(f"it nests deeper than the limit of {program.DEEPEST_FORMULA}. Use a table, or fewer brackets.")
    return term


# Reading a step, such as "each opponent: trash 1 chosen card from their meal".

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
