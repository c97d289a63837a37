"""A user's game in plain words, made from the names in its declaration."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from tacosim.engine.game import FAMILIES, Face, Happening, Narrator, Place, Zone
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Move, State, View, code_of
from tacosim.kit import declare
from tacosim.kit.declare import MOST_PILES, UNSEEN, Declaration
from tacosim.kit.encoding import options_of
from tacosim.kit.objects import classes_of
from tacosim.kit.table import (
    FIRST_ANSWER,
    FIRST_MOVE,
    FURTHER_PART,
    HIDDEN_ANSWER,
    HIDDEN_ROLL,
    MOST_PARTS,
    NO_ACTION,
    OUT,
    ROLL,
    SHOW,
    SHUFFLE,
    TURN,
    action_in,
    action_part,
)
from tacosim.text import listed

PLAIN_ACTIONS = ("turn", "roll", "hidden_roll", "hidden_answer", "shuffle", "show", "out", "win")
SENTENCES = {
    TURN: "\nTurn {turn}: {seat}.",
    ROLL: "{seat} rolls {value}.",
    HIDDEN_ROLL: "{seat} rolls in secret.",
    HIDDEN_ANSWER: "{seat} chooses in secret.",
    OUT: "{seat} is out.",
}
SECRET_STEPS = {HIDDEN_ROLL, HIDDEN_ANSWER}
MOST_LISTED = 12  # cards of one of the table's piles


def spaced(name: str) -> str:
    return name.replace("_", " ")


def option_names(game: Declaration) -> list[str]:
    return [("no", "yes")[each] if isinstance(each, bool) else str(each) or "nothing" for each in options_of(game)]


class Words:
    def __init__(self, game: Declaration) -> None:
        self.game, self.piles = game, list(game.all_piles)
        self.options = option_names(game)

    def actions(self) -> dict[int, str]:
        pairs = itertools.product(enumerate(self.piles), repeat=2)
        moves = {FIRST_MOVE + a * MOST_PILES + b: f"{source} to {target}" for (a, source), (b, target) in pairs}
        # A text may look like a number, and no two actions may share a name.
        names = [repr(each) if isinstance(each, str) else str(each) for each in options_of(self.game)]
        answers = {FIRST_ANSWER + number: f"choose {name}" for number, name in enumerate([*names, "a seat"])}
        return dict(enumerate(PLAIN_ACTIONS)) | moves | answers

    def _pile(self, number: int, owner: int, names: Sequence[str]) -> str:
        name = spaced(self.piles[number])
        return f"the {name}" if owner == NO_TARGET else f"{names[owner]}'s {name}"

    def _cards(self, alike: Sequence[Happening]) -> str:
        known = [self.game.cards[each.card] for each in alike if each.card != UNKNOWN]
        hidden = len(alike) - len(known)
        if len(known) > MOST_LISTED:
            return f"{len(alike)} cards"
        return listed([*known, *(["a card"] if hidden == 1 else [f"{hidden} cards"] if hidden else [])])

    def _sentences(self, alike: Sequence[Happening], names: Sequence[str]) -> Iterator[str]:
        first = alike[0]
        if FIRST_MOVE <= first.action < FIRST_ANSWER:
            source, target = divmod(first.action - FIRST_MOVE, MOST_PILES)
            way = f"{self._pile(source, first.seat, names)} to {self._pile(target, first.target, names)}"
            yield f"From {way}: {self._cards(alike)}."
        elif first.action == SHOW:
            viewer = "Everyone" if first.target == NO_TARGET else names[first.target]
            yield f"{viewer} sees {self._cards(alike)} in {self._pile(first.gauge, first.seat, names)}."
        elif first.action == SHUFFLE:
            pile = self._pile(first.gauge, first.seat, names)
            yield f"{'T' + pile[1:] if first.seat == NO_TARGET else pile} is shuffled."
        elif first.action >= FIRST_ANSWER:
            question = first.question or self.game.texts[first.gauge]
            parts = [
                self.options[each.action - FIRST_ANSWER] if each.target == NO_TARGET else names[each.target]
                for each in alike
            ]
            yield f"{f'{question} ' if question else ''}{names[first.seat]}: {', '.join(parts)}."
        elif first.action in SENTENCES:
            seat = "The table" if first.seat == NO_TARGET else names[first.seat]
            yield from (SENTENCES[first.action].format(seat=seat, value=each.gauge, turn=each.turn) for each in alike)

    def narrate(self, happenings: Sequence[Happening], names: Sequence[str]) -> list[str]:
        """Where the reader knows a secret step, the sentence that tells it is enough."""
        told = [
            each
            for each, after in zip(happenings, [*happenings[1:], None])
            if not (after and each.action in SECRET_STEPS and after.seat == each.seat and _tells(after, each))
        ]
        groups: list[list[Happening]] = []
        for each in told:
            if groups and _goes_with(each, groups[-1][-1]):
                groups[-1].append(each)
            else:
                groups.append([each])
        return [line for alike in groups for line in self._sentences(alike, names)]

    def describe_move(self, move: Move, names: Sequence[str]) -> str:
        parts = [action_part(action_in(code_of(move)), place) for place in range(MOST_PARTS)]
        return ", ".join([*self.options, *names][part] for part in parts if part != NO_ACTION)

    def card_of(self, move: Move) -> tuple[int, bool]:
        card = action_part(action_in(code_of(move)), 0) - 1  # the cards' names are the first texts after the empty one
        return (card, True) if card in range(len(self.game.cards)) else (NO_CARD, False)

    def faces(self) -> dict[int, Face]:
        """Cards whose names end alike, as those of a suit do, share a colour."""
        endings = list(dict.fromkeys(name.split()[-1] for name in self.game.cards))
        faces = {}
        for card, name in enumerate(self.game.cards):
            words = name.split()
            mark = words[0] if len(words[0]) <= 2 else words[0][0].upper()
            faces[card] = Face(name, "", mark, FAMILIES[endings.index(words[-1]) % len(FAMILIES)])
        return faces

    def _place(self, name: str, holder: Any, of_seat: bool, is_mine: bool, sees_all: bool) -> Place:
        visible = {declare.EVERYONE, declare.OWNER if is_mine else declare.OTHERS}
        facts, zones = [], []
        for key, field in (self.game.seat if of_seat else self.game.table).items():
            value = getattr(holder, key)
            if isinstance(field, declare.Pile):
                cards = [UNKNOWN if card == UNSEEN else self.game.cards.index(card) for card in value]
                is_hand = of_seat and key == next(iter(self.game.piles(True)))
                zones.append(
                    Zone(
                        spaced(key),
                        sorted(cards) if is_hand else cards,
                        is_stack=not of_seat and (len(cards) > MOST_LISTED or set(cards) == {UNKNOWN}),
                        is_hand=is_hand,
                    )
                )
            elif of_seat and key in ("out", "number"):
                facts += [("out", "yes")] if key == "out" and value else []
            else:
                shown = " ".join(map(str, value)) if getattr(field, "count", None) else str(value) or "none"
                facts.append((spaced(key), shown if sees_all or field.seen_by in visible else UNSEEN))
        return Place(name, facts, zones)

    def places(self, view: View, names: Sequence[str], truth: State | None) -> list[Place]:
        table = classes_of(self.game, True).table(view if truth is None else truth, 0)
        seats = [
            self._place(name, seat, True, not number, truth is not None)
            for number, (name, seat) in enumerate(zip(names, table.seats))
        ]
        return [*seats, self._place("Table", table, False, False, truth is not None)]

    def describe_question(self, view: View, names: Sequence[str]) -> str:
        return self.game.texts[view.question] or "What do you choose?"


def _goes_with(later: Happening, earlier: Happening) -> bool:
    if later.action >= FIRST_ANSWER:
        return later.gauge == FURTHER_PART
    return all(getattr(later, part) == getattr(earlier, part) for part in ("action", "seat", "target", "gauge"))


def _tells(after: Happening, secret: Happening) -> bool:
    return after.action == ROLL if secret.action == HIDDEN_ROLL else after.action >= FIRST_ANSWER


def narrator_of(game: Declaration) -> Narrator:
    words = Words(game)
    return Narrator(
        actions=words.actions(),
        gauge="value",
        narrate=words.narrate,
        describe_move=words.describe_move,
        describe_question=words.describe_question,
        faces=words.faces(),
        places=words.places,
        card_of=words.card_of,
        opens_scene=lambda state, is_new_turn: is_new_turn,
    )
