"""A new card in plain English, from its definition."""

from tacosim.games.burrito.cards import program
from tacosim.games.burrito.cards.build import cards_of, idleness
from tacosim.games.burrito.cards.parse import (
    ALL,
    Action,
    Card,
    Choice,
    Each,
    If,
    Place,
    Step,
    Steps,
    Term,
    is_draw,
    number,
)
from tacosim.games.burrito.codes import IN_HAND, IN_MEAL, IN_PILE, IN_TRASH, PRINTED_TITLES, is_meal_key, points_of
from tacosim.houserules.settings import Rules
from tacosim.limits import CARDS
from tacosim.text import listed, with_article

YOU, THEY = "you", "they"
PEOPLE = {
    program.NEXT: "the next player",
    program.PREVIOUS: "the previous player",
    program.LEADER: "the leading opponent",
    program.LAST: "the opponent who is last",
    program.OTHER_LEADER: "the leading other player",
    program.OTHER_LAST: "the other player who is last",
    program.OVERALL_LEADER: "whoever leads",
    program.OVERALL_LAST: "whoever is last",
    program.RANDOM_OPPONENT: "a random opponent",
    program.RANDOM_OTHER: "a random other player",
    program.OPPONENTS: "each opponent",
    program.OTHER_PLAYERS: "each other player",
    program.PARTNERS: "each partner",
    program.ALL_PLAYERS: "each player",
}
GROUPS = {
    program.OPPONENTS: "the opponents'",
    program.OTHER_PLAYERS: "the other players'",
    program.PARTNERS: "the partners'",
    program.ALL_PLAYERS: "the players'",
}
ZONES = {IN_HAND: "hand", IN_MEAL: "meal", IN_TRASH: "trash", IN_PILE: "pile"}
OPERATORS = {
    program.PLUS: "{} plus {}",
    program.MINUS: "{} minus {}",
    program.TIMES: "{} times {}",
    program.DIVIDED: "{} divided by {}, rounded down",
    program.SMALLER: "the smaller of {} and {}",
    program.LARGER: "the larger of {} and {}",
}
COMPARISONS = {
    program.BELOW: ("is less than", "is more than"),
    program.AT_MOST: ("is at most", "is at least"),
    program.EQUAL: ("is", "is"),
    program.UNEQUAL: ("is not", "is not"),
}
JOINERS = {program.BOTH: "and", program.EITHER: "or"}


class Voice:
    """Words for a card's steps and formulas. `them` is whoever the step at hand is about."""

    def __init__(self, other: str = "", them: str = YOU, rolled: frozenset[int] = frozenset()) -> None:
        self.other, self.them, self.rolled = other, them, rolled

    def person(self, who: int) -> str:
        return {program.ME: YOU, program.THEM: self.them, program.OTHER: self.other, **PEOPLE}[who]

    def place(self, place: Place) -> str:
        zone, owner = ZONES[place.zone], self.person(place.who)
        if place.zone in (IN_TRASH, IN_PILE):
            return f"the {zone}"
        if place.who in GROUPS:
            return f"{GROUPS[place.who]} {zone}s"
        if " who" in f" {owner}":
            return f"the {zone} of {owner}"
        return {YOU: f"your {zone}", THEY: f"their {zone}"}.get(owner, f"{owner}'s {zone}")

    def _measure(self, term: Term) -> str:
        cards, place = term.kinds.plural, self.place(term.place)
        return {
            program.SCORE: f"the score of {place}",
            program.COUNT: f"the number of {cards} in {place}",
            program.POINTS: f"the printed points of the {cards} in {place}",
            program.DIFFERENT: f"the number of different {cards} in {place}",
            program.MOST: f"the most {cards} in any one of {place}",
            program.FEWEST: f"the fewest {cards} in any one of {place}",
        }[term.op]

    def _operand(self, term: Term) -> str:
        return f"({self.value(term)})" if term.operands else self.value(term)

    def value(self, term: Term) -> str:
        op, operands = term.op, term.operands
        if op == program.NUMBER:
            return str(term.number)
        if op == program.ROLL and term.die in self.rolled:
            return "that same roll"
        if op in (program.ROLL, program.PLAYERS):
            return f"a roll from 1 to {term.number}" if op == program.ROLL else "the number of players"
        if op == program.ENTRY:
            entries = listed([str(each.number) for each in operands[1:]], "or")
            counts = listed([str(count) for count in range(1, term.number + 1)], "or")
            return f"{entries} when {self._operand(operands[0])} is {counts} and above"
        if op == program.SELECT:
            otherwise = f", and otherwise {self.value(operands[2])}"
            return f"{self._operand(operands[1])} if {self.condition(operands[0])}{otherwise}"
        if op == program.MINUS and operands[0] == number(0):
            return f"minus {self._operand(operands[1])}"
        if op in OPERATORS:
            return OPERATORS[op].format(*map(self._operand, operands))
        return f"1 if {self.condition(term)}" if operands else self._measure(term)

    def _chain(self, first: Term, second: Term) -> str:
        """Two comparisons that share a roll must not read as two rolls."""
        dice = {part.die for part in first.parts() if part.op == program.ROLL}
        shared = [part for part in second.parts() if part.op == program.ROLL and part.die in dice]
        if not shared:
            return ""
        return f"{self.condition(first)} and {Voice(self.other, self.them, self.rolled | dice).condition(second)}"

    def condition(self, term: Term) -> str:
        if term.op == program.BOTH and (chain := self._chain(*term.operands)):
            return chain
        if term.op in JOINERS:
            parts = (
                f"({self.condition(each)})" if each.op in JOINERS.keys() - {term.op} else self.condition(each)
                for each in term.operands
            )
            return f" {JOINERS[term.op]} ".join(parts)
        if term.op not in COMPARISONS:
            if term.op == program.COUNT:
                return f"there is {with_article(term.kinds.singular)} in {self.place(term.place)}"
            return f"{self._operand(term)} is not 0"
        first, second = term.operands
        if term.op == program.EQUAL and first.op == program.COUNT and second == number(0):
            return f"there is no {first.kinds.singular} in {self.place(first.place)}"
        is_mirrored = first.op == program.NUMBER or first.op in (program.MOST, program.FEWEST)
        subject, against = (second, first) if is_mirrored else (first, second)
        return f"{self._operand(subject)} {COMPARISONS[term.op][is_mirrored]} {self._operand(against)}"

    def _counted(self, amount: Term, singular: str, plural: str) -> str:
        if amount.op != program.NUMBER:
            return f"as many {plural} as {self._operand(amount)}"
        if amount == ALL:
            return f"all {plural}"
        return with_article(singular) if amount.number == 1 else f"{amount.number} {plural}"

    def _cards(self, action: Action, actor: str) -> str:
        kinds, amount = action.kinds, action.amount or ALL
        if kinds.bits == program.THAT_KIND:
            return "that card"
        is_plain = is_draw(action) or amount == ALL or kinds.bits.bit_count() == 1
        before = "random " if action.pick == program.AT_RANDOM and not is_plain else ""
        after = {
            program.CHOSEN: f" of {'your' if actor == YOU else 'their'} choice",
            program.BEST: " with the most printed points",
            program.WORST: " with the fewest printed points",
        }.get(action.pick, "")
        among = f", out of {action.among} at random," if 0 < action.among < CARDS else ""
        return self._counted(amount, before + kinds.singular, before + kinds.plural) + after + among

    def _predicate(self, action: Action, actor: str) -> tuple[str, str]:
        zone, place = ZONES[action.place.zone], self.place(action.place)
        if is_draw(action):
            to_whom = "" if action.to_place.who == action.actor else f" into {self.place(action.to_place)}"
            return "draw", self._cards(action, actor) + to_whom
        if action.op == program.MOVE and action.to_place.zone == IN_TRASH:
            return "trash", f"{self._cards(action, actor)} from {place}"
        if action.op == program.MOVE:
            return "move", f"{self._cards(action, actor)} from {place} to {self.place(action.to_place)}"
        if action.op == program.MISS:
            return "miss", self._counted(action.amount or ALL, "turn", "turns")
        return {
            program.LOOK: ("look", f"at {place}"),
            program.EXCHANGE: ("swap", f"{zone}s with {self.person(action.place.who).replace(THEY, 'them')}"),
            program.PASS_ON: ("make", f"every {zone} pass to {self.person(action.place.who)}"),
            program.GO_NEXT: ("take", "the next turn"),
            program.TURN_ROUND: ("reverse", "the direction of play"),
            program.CANCEL: ("cancel", "it"),
        }[action.op]

    def _clause(self, subject: str, step: Action | Choice) -> str:
        """Without a subject, it reads as an order."""
        if isinstance(step, Choice):
            verb, rest = "choose", f"one: {'; or '.join(map(self.orders, step.options))}"
        else:
            verb, rest = self._predicate(step, self.person(step.actor))
        if subject not in ("", YOU, THEY):
            verb += "es" if verb.endswith(("s", "sh")) else "s"
        return f"{subject} {verb} {rest}".lstrip()

    def _each(self, who: int, body: Steps) -> str:
        inner = Voice(self.other, YOU if who == program.ME else THEY)
        subject = self.person(who) + (" in turn" if who in program.GROUPS else "")
        match body:
            case (Action(actor=program.THEM) | Choice() as step,):
                return inner._clause(subject, step)
        return f"for {subject}: {inner.steps(body, True)}"

    def steps(self, steps: Steps, names_subject: bool) -> str:
        clauses = []
        for step in steps:
            match step:
                case Each(who, body):
                    clause = self._each(who, body)
                    clauses.append(clause if step is steps[-1] else f"({clause})")
                    names_subject = True
                case If(condition, then, otherwise):
                    rest = f"; otherwise, {self.steps(otherwise, names_subject)}" if otherwise else ""
                    clauses.append(f"if {self.condition(condition)}, {self.steps(then, names_subject)}{rest}")
                case _:
                    subject = self.person(step.actor) if isinstance(step, Action) else self.them
                    clauses.append(self._clause(subject if names_subject else "", step))
        return ", and then ".join(clauses) or "do nothing"

    def orders(self, steps: Steps) -> str:
        return self.steps(steps, False)

    def sentences(self, steps: Steps) -> str:
        """A sentence ends wherever a condition, a choice or a round of the players does."""
        runs: list[list[Step]] = [[]]
        for step in steps:
            runs[-1].append(step)
            runs += [] if isinstance(step, Action) else [[]]
        return ". After that, ".join(self.orders(tuple(run)) for run in runs if run) or "do nothing"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _scoring(rules: Rules, card: Card) -> list[str]:
    points, voice, sentences = points_of(rules, card.key), Voice(), []
    if "worth" in card.formulas:
        printed = f"its printed points are {points:+}, but " if points else ""
        sentences.append(f"{printed}in your meal, each one scores {voice.value(card.formulas['worth'])}")
    elif is_meal_key(rules, card.key) and (points or "bonus" not in card.formulas):
        sentences.append(f"it scores {f'{points:+}' if points else 'nothing'} in a meal")
    if "bonus" in card.formulas:
        sentences.append(f"with it in your meal, you score once: {voice.value(card.formulas['bonus'])}")
    if threats := [PRINTED_TITLES[threat] for threat in rules.get(f"cards.{card.key}.protects", ())]:
        sentences.append(f"it protects its meal from {listed(threats)}")
    if "worth_in_hand" in card.formulas:
        worth = voice.value(card.formulas["worth_in_hand"])
        sentences.append(f"each one still in your hand at the end scores {worth}, after the Bosses")
    return sentences


def _reaction(rules: Rules, card: Card, moment: int, steps: str) -> str:
    assert card.reacts_to
    targeted_play = f"{with_article(card.reacts_to.singular)} takes effect on you"
    if is_meal_key(rules, card.key):
        how = "if this is in your meal" + (" and you wish" if card.is_optional else "")
    else:
        how = (
            "you may trash this from your hand. If you do"
            if card.is_optional
            else "if you hold this, it is trashed. Then"
        )
    joiner = " " if how.endswith("Then") else ", "
    return f"{'before' if moment == program.BEFORE else 'after'} {targeted_play}, {how}{joiner}{steps}"


def _other(rules: Rules, key: str, moment: int) -> str:
    if moment >= program.BEFORE:
        return "the attacker"
    return "the meal's owner" if is_meal_key(rules, key) else "the victim"


def _acting(rules: Rules, card: Card, moment: int) -> str:
    steps = Voice(_other(rules, card.key, moment)).sentences(card.steps[moment])
    if moment >= program.BEFORE:
        return _reaction(rules, card, moment, steps)
    played = "play it on an opponent, the victim: " if card.names_other else "when you play it, "
    openings = {
        program.WHEN_PLAYED: "when you play it into a meal, " if is_meal_key(rules, card.key) else played,
        program.WHEN_DISCARDED: "when you discard it, ",
        program.WHEN_DRAWN: "when it is your turn's ordinary draw, it is trashed. Then ",
        program.EACH_TURN: "at the start of your turn, for each one in your meal, ",
    }
    return openings[moment] + steps


def describe(rules: Rules, key: str) -> str:
    card = cards_of(rules)[key]
    sentences = [*_scoring(rules, card), *(_acting(rules, card, moment) for moment in card.steps)]
    if not is_meal_key(rules, key) and program.WHEN_PLAYED not in card.steps:
        sentences.append("on your turn, it can only be discarded")
    reasons = idleness(rules, card)
    if any(reasons):
        which = "its steps" if all(reasons) else "some of its steps"
        sentences.append(
            f"under these rules, {which} can never act: {listed(list(dict.fromkeys(filter(None, reasons))))}"
        )
    return " ".join(map(_sentence, sentences))


def option_words(rules: Rules, key: str) -> list[str]:
    """Each of a card's options, as its chooser reads it."""
    card = cards_of(rules)[key]
    return [Voice(_other(rules, key, min(card.steps))).orders(option) for option in card.options]
