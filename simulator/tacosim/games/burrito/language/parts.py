"""The parts that a new card is made of, once it has been read."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from tacosim.games.burrito import program
from tacosim.games.burrito.cards import ANY_KIND, IN_HAND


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
