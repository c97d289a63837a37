"""Writing new cards into the rows of steps and terms that the engine follows."""

from typing import Any

from tacosim.engine.records import Record
from tacosim.errors import InputError
from tacosim.games.burrito import program
from tacosim.games.burrito.kinds import card_numbers, is_meal_key
from tacosim.games.burrito.language.cards import aimed_kinds, reads_luck, reads_scores
from tacosim.games.burrito.language.parts import (
    Action,
    Card,
    Choice,
    Each,
    If,
    Step,
    Steps,
    Term,
    formula_of,
    whom_it_names,
)
from tacosim.houserules.settings import Rules

Row = dict[str, Any]


class Assembly:
    """The first row of each list is never used, so that a start of 0 can stand for none."""

    def __init__(self, rules: Rules, cards: dict[str, Card]) -> None:
        self._rules, self._cards = rules, cards
        self._terms: list[Row] = [{}]
        self._steps: list[Row] = [{}]
        self._formulas: dict[Term, int] = {}
        self._options = 0  # of the card at hand
        self._entries = {key: self._add_card(card) for key, card in cards.items()}

    def _add_term(self, term: Term, dice: dict[int, int]) -> None:
        """A die is known by the row of its first roll."""
        is_table = term.op == program.ENTRY
        for operand in term.operands[:1] if is_table else term.operands:
            self._add_term(operand, dice)
        row = {"op": term.op, "number": term.number, "kinds": term.kinds.bits, **term.place._asdict()}
        if term.op == program.ROLL:
            row["die"] = dice.setdefault(term.die, len(self._terms))
        self._terms.append(row)
        for entry in term.operands[1:] if is_table else ():
            self._add_term(entry, dice)

    def _add_formula(self, formula: Term) -> int:
        if formula not in self._formulas:
            self._formulas[formula] = len(self._terms)
            self._add_term(formula, {})
            self._terms.append({"op": program.END})
        return self._formulas[formula]

    def _add(self, op: int, step: Step | None = None, **fields: Any) -> Row:
        formula, whom = (formula_of(step), whom_it_names(step)) if step else (None, set())
        needs = {"needs_scores": reads_scores(formula, whom), "needs_luck": reads_luck(formula, whom)}
        self._steps.append({"op": op, "formula": self._add_formula(formula) if formula else 0, **needs, **fields})
        return self._steps[-1]

    def _land(self, *jumps: Row) -> None:
        for jump in jumps:
            jump["jump"] = len(self._steps)

    def _add_choice(self, options: tuple[Steps, ...]) -> None:
        self._add(program.CHOOSE, count=len(options), first_option=self._options + 1)
        self._options += len(options)
        entrances, exits = [self._add(program.JUMP) for _ in options], []
        for entrance, option in zip(entrances, options):
            self._land(entrance)
            self._add_steps(option)
            exits.append(self._add(program.JUMP))
        self._land(*exits)

    def _add_steps(self, steps: Steps) -> None:
        for step in steps:
            match step:
                case Action():
                    places = {**step.place._asdict(), "to_zone": step.to_place.zone, "to_whom": step.to_place.who}
                    self._add(
                        step.op,
                        step,
                        kinds=step.kinds.bits,
                        pick=step.pick,
                        count=step.among,
                        actor=step.actor,
                        **places,
                    )
                case Each(who, body):
                    self._add(program.BEGIN_EACH, step, who=who)
                    top, turn = len(self._steps), self._add(program.NEXT_EACH)
                    self._add_steps(body)
                    self._add(program.JUMP, jump=top)
                    self._land(turn)
                case If(_, then, otherwise):
                    test = self._add(program.UNLESS, step)
                    self._add_steps(then)
                    past_otherwise = self._add(program.JUMP)
                    self._land(test)
                    self._add_steps(otherwise)
                    self._land(past_otherwise)
                case Choice(options):
                    self._add_choice(options)

    def _add_moment(self, card: Card, moment: int) -> int:
        start, is_optional = len(self._steps), card.is_optional and moment >= program.BEFORE
        offers = [self._add(program.OFFER)] if is_optional else []
        if moment != program.WHEN_PLAYED or is_meal_key(self._rules, card.key):
            self._add(program.SHOW, is_optional=is_optional)
        self._add_steps(card.steps[moment])
        self._land(*offers)
        self._add(program.STOP)
        return start

    def _add_card(self, card: Card) -> Row:
        self._options, starts = 0, [0] * len(program.MOMENTS)
        for moment in card.steps:
            starts[moment] = self._add_moment(card, moment)
        entry = {"starts": starts} | {trait: self._add_formula(formula) for trait, formula in card.formulas.items()}
        for what, rows, most in (
            ("steps", self._steps, program.MOST_STEPS),
            ("formulas", self._terms, program.MOST_TERMS),
        ):
            if len(rows) > most:
                raise InputError(
                    f"With cards.{card.key}, the cards' {what} pass the limit of {most} parts. Shorten some."
                )
        return entry

    def write(self, packed: Record) -> None:
        book, numbers = packed["_book"], card_numbers(self._rules)
        entries = {numbers[key]: entry for key, entry in self._entries.items()}
        for records, rows in (
            (book["terms"], enumerate(self._terms)),
            (book["steps"], enumerate(self._steps)),
            (book["cards"], entries.items()),
        ):
            for place, row in rows:
                for name, value in row.items():
                    records[name][place] = value
        aimed = aimed_kinds(self._rules, self._cards)
        for key, card in self._cards.items():
            bit = 1 << numbers[key]
            for moment in card.steps:
                packed["_acting"][moment] |= bit
            packed["_has_steps"] |= bool(card.steps)
            packed["_has_formulas"] |= "worth" in card.formulas or "bonus" in card.formulas
            packed["_scored_in_hand"] |= bit * ("worth_in_hand" in card.formulas)
            blows = card.reacts_to.bits & aimed if card.reacts_to else 0
            packed["_reacted_to"] |= blows
            for blow in (each for each in numbers.values() if blows >> each & 1):
                book["cards"]["reacting_before" if program.BEFORE in card.steps else "reacting_after"][blow] |= bit
