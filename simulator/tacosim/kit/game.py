"""A user's game as the core sees it and as people read it, made from its declaration."""

import collections
import functools
import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tacosim import limits
from tacosim.engine.game import FAMILIES, Engine, Face, Game, Happening, Narrator, Place, Zone
from tacosim.engine.plainview import quick
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, Move, Record, State, View, blank, code_of
from tacosim.engine.tips import IS_EQUAL, LEAD, Measure, MoveKind, Vocabulary, field_at
from tacosim.errors import InputError
from tacosim.houserules.settings import Rules, Setting, Switch, Whole, Word
from tacosim.jit.intrinsics import address_of
from tacosim.kit import declare, engine, table
from tacosim.kit.declare import MOST_PILES, RECENT, UNSEEN, Declaration, cells_of
from tacosim.kit.encoding import encoding_of, inputs_of, options_of
from tacosim.kit.objects import classes_of, dialect_of
from tacosim.kit.table import (
    BACK,
    BLUEPRINT,
    BLUEPRINTS,
    CELLS,
    COPY,
    FIRST_ANSWER,
    FIRST_MOVE,
    HIDDEN_ANSWER,
    HIDDEN_ROLL,
    OUT,
    ROLL,
    SEEN,
    SHOW,
    SHUFFLE,
    TURN,
    action_in,
)
from tacosim.text import listed

# A user's game in plain words, made from the names in its declaration.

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


def _spaced(name: str) -> str:
    return name.replace("_", " ")


class Words:
    def __init__(self, game: Declaration) -> None:
        self.game, self.piles = game, list(game.all_piles)
        self.options = [("no", "yes")[each] if isinstance(each, bool) else str(each) for each in options_of(game)]

    def actions(self) -> dict[int, str]:
        pairs = itertools.product(enumerate(self.piles), repeat=2)
        moves = {FIRST_MOVE + a * MOST_PILES + b: f"{source} to {target}" for (a, source), (b, target) in pairs}
        # A text may look like a number, and no two actions may share a name.
        names = [repr(each) if isinstance(each, str) else str(each) for each in options_of(self.game)]
        answers = {FIRST_ANSWER + number: f"choose {name}" for number, name in enumerate([*names, "a seat"])}
        return dict(enumerate(PLAIN_ACTIONS)) | moves | answers

    def _pile(self, number: int, owner: int, names: Sequence[str]) -> str:
        name = _spaced(self.piles[number])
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
            chosen = self.options[first.action - FIRST_ANSWER] if first.target == NO_TARGET else names[first.target]
            yield from (f"{names[first.seat]}: {chosen}." for _ in alike)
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
        groups = itertools.groupby(told, lambda each: (each.action, each.seat, each.target, each.gauge))
        return [line for _, alike in groups for line in self._sentences(list(alike), names)]

    def describe_move(self, move: Move, names: Sequence[str]) -> str:
        action = action_in(code_of(move))
        return self.options[action] if action < len(self.options) else names[action - len(self.options)]

    def card_of(self, move: Move) -> tuple[int, bool]:
        card = action_in(code_of(move)) - 1  # the cards' names are the first texts after the empty one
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
                        _spaced(key),
                        sorted(cards) if is_hand else cards,
                        is_stack=not of_seat and (len(cards) > MOST_LISTED or field.seen_by == declare.NOBODY),
                        is_hand=is_hand,
                    )
                )
            elif of_seat and key in ("out", "number"):
                facts += [("out", "yes")] if key == "out" and value else []
            else:
                shown = " ".join(map(str, value)) if getattr(field, "count", None) else str(value) or "none"
                facts.append((_spaced(key), shown if sees_all or field.seen_by in visible else UNSEEN))
        return Place(name, facts, zones)

    def places(self, view: View, names: Sequence[str], truth: State | None) -> list[Place]:
        table = classes_of(self.game, True).table(view if truth is None else truth, 0)
        seats = [
            self._place(name, seat, True, not number, truth is not None)
            for number, (name, seat) in enumerate(zip(names, table.seats))
        ]
        return [*seats, self._place("Table", table, False, False, truth is not None)]

    def _zone(self, zone: Zone) -> str:
        names = [UNSEEN if card == UNKNOWN else self.game.cards[card] for card in zone.cards]
        if set(names) == {UNSEEN}:
            return f"{len(names)} hidden"
        if zone.is_stack and len(names) > MOST_LISTED:
            return f"{len(names)} cards, with {names[-1]} on top"
        return (
            ", ".join(
                name if copies == 1 else f"{name} x{copies}" for name, copies in collections.Counter(names).items()
            )
            or "none"
        )

    def describe_table(self, view: View, names: Sequence[str], truth: State | None) -> list[str]:
        lines = []
        for place in self.places(view, names, truth):
            parts = [
                *(" ".join(fact) for fact in place.facts),
                *(f"{each.name} {self._zone(each)}" for each in place.zones),
            ]
            lines += [f"{place.name}: {' | '.join(parts)}"] if parts else []
        return lines

    def describe_question(self, view: View, names: Sequence[str]) -> str:
        return self.game.words[view.question] or "What do you choose?"


def _tells(after: Happening, secret: Happening) -> bool:
    return after.action == ROLL if secret.action == HIDDEN_ROLL else after.action >= FIRST_ANSWER


def narrator_of(game: Declaration) -> Narrator:
    words = Words(game)
    return Narrator(
        actions=words.actions(),
        gauge="value",
        narrate=words.narrate,
        describe_move=words.describe_move,
        describe_table=words.describe_table,
        describe_question=words.describe_question,
        faces=words.faces(),
        places=words.places,
        card_of=words.card_of,
        opens_scene=lambda state: state["first_untold"] == 0,
    )


# A user's game as the core sees it, made from its declaration.

# From a declaration, house rules and a table size to the blueprint that the engine follows.


def copies_key(game: Declaration, pile: str, card: str) -> str:
    return f"{pile}.{game.card_keys[card]}"


def _watchers(seen_by: str, owner: int) -> int:
    own = 0 if owner == NO_TARGET else 1 << owner
    return {declare.EVERYONE: EVERYONE, declare.OWNER: own, declare.OTHERS: EVERYONE & ~own, declare.NOBODY: 0}[seen_by]


def _owners(players: int) -> list[int]:
    return [NO_TARGET, *range(players)]


def piles_at(game: Declaration, players: int) -> Iterator[tuple[str, declare.Pile, int]]:
    """Every pile at the table, with its name and its owner."""
    for owner in _owners(players):
        yield from ((name, pile, owner) for name, pile in game.piles(owner != NO_TARGET).items())


def card_count(game: Declaration, rules: Rules, players: int) -> int:
    return sum(rules[copies_key(game, name, card)] for name, pile, _ in piles_at(game, players) for card in pile.cards)


LADDER = (0, 1, 2, 3, 4, 6, 8, 11, 15, 19, 24, 29, 39, 49, 64, 79, 99, 149)  # the thresholds that tips try
STAGES = {
    "In the first turns": "turns <= 4",
    "In turns 5 to 15": "turns >= 5 and turns <= 15",
    "In later turns": "turns >= 16",
}


def _plain_name(name: object) -> str:
    return re.sub(r"\W+", "_", str(name).lower().replace("-", " minus ")).strip("_")


def vocabulary(game: Declaration, rules: Rules, players: int) -> Vocabulary:
    """Every option is a kind of move, and every number, word and size of pile that a seat sees is a measure."""
    at, kinds = functools.partial(field_at, table.VIEW), {}
    options = [("no", "yes")[each] if isinstance(each, bool) else str(each) for each in options_of(game)]
    seats = ["yourself", *(f"the player {place} after you" for place in range(1, players))]
    for action, words in enumerate([*(f'"{each}"' for each in options), *seats]):
        kind = MoveKind(f"Choose {words}", f"Do not choose {words}", [action >> 7], (), (), [action & 127])
        name = f"choose {_plain_name(words) or action}"
        kinds[f"{name}_{action}" if name in kinds else name] = kind
    measures = {"turns": Measure([at("turns")], "{} turns have begun", (4, 15))}
    for of_seat, whose in ((False, "the"), (True, "your")):
        for name, field, cell in game.numbers(of_seat):
            if (
                field.seen_by not in (declare.EVERYONE, *[declare.OWNER] * of_seat)
                or name in ("out", "number")
                or cells_of(field) > 1
            ):
                continue
            cells = [
                at("cells", cell + of_seat * (game.table_cells + seat * game.seat_cells)) for seat in range(players)
            ]
            own = f"{whose} {_spaced(name)}"
            if isinstance(field, declare.Word):
                for number, word in enumerate(field.choices):
                    measure = Measure(cells[:1], "", (0,), f"{own} is not {word}", f"{own} is {word}", IS_EQUAL, number)
                    measures[f"{name}_is_{_plain_name(word)}".lower()] = measure
                continue
            steps = [step for step in LADDER if field.low <= step < field.high] or [field.low]
            measures[f"my_{name}".lower() if of_seat else name.lower()] = Measure(cells[:1], f"{own} is {{}}", steps)
            if of_seat and players > 1 and field.seen_by == declare.EVERYONE:
                ahead = (f"{own} is not the highest", f"{own} is the highest")
                measures[f"{name}_lead".lower()] = Measure(cells, f"{own} leads by {{}}", (0,), *ahead, LEAD)
    first_pile, pile_cells = game.table_cells + players * game.seat_cells, 1 + card_count(game, rules, players)
    for place, name in enumerate(game.all_piles):
        own, steps = (
            f"{'the' if name in game.table else 'your'} {_spaced(name)}",
            [step for step in LADDER if step < min(pile_cells, 12)],
        )
        measures[f"{name}_size".lower()] = Measure(
            [at("cells", first_pile + place * pile_cells)], f"{own} has {{}} cards", steps, f"{own} is empty"
        )
    decisions = {
        f'Whether to say "{word}"': f"choose {_plain_name(word)}" for word in game.spoken[:12] if _plain_name(word)
    }
    return Vocabulary(kinds, measures, STAGES, decisions)


def check_rules(game: Declaration, rules: Rules, players: int) -> None:
    cards, piles = card_count(game, rules, players), len(list(piles_at(game, players)))
    most = min(limits.CARDS, (CELLS - game.table_cells - players * game.seat_cells) // max(piles, 1) - 1)
    if cards > most:
        raise InputError(f"The game has {cards} cards, and with {piles} piles the limit is {most}. Lower a count.")


def _lay_out_numbers(blueprint: Record, game: Declaration, players: int) -> None:
    blueprint["number_watchers"][:RECENT] = EVERYONE
    for owner in _owners(players):
        first = 0 if owner == NO_TARGET else game.table_cells + owner * game.seat_cells
        for name, field, cell in game.numbers(owner != NO_TARGET):
            number = declare.Number(0, len(field.choices) - 1) if isinstance(field, declare.Word) else field
            cells = slice(first + cell, first + cell + (number.count or 1))
            blueprint["number_watchers"][cells] = _watchers(field.seen_by, owner)
            blueprint["lows"][cells], blueprint["highs"][cells] = number.low, number.high
            blueprint["first_cells"][cells] = owner if name == "number" and owner != NO_TARGET else number.start


def _lay_out_piles(blueprint: Record, game: Declaration, rules: Rules, players: int) -> None:
    copy = 0
    for number, (name, pile, owner) in enumerate(piles_at(game, players)):
        watchers = blueprint["pile_watchers"][number] = _watchers(pile.seen_by, owner)
        blueprint["pile_owners"][number], blueprint["pile_names"][number] = owner, list(game.all_piles).index(name)
        kinds = [game.cards.index(card) for card in pile.cards for _ in range(rules[copies_key(game, name, card)])]
        seen = EVERYONE if watchers else 0  # only a face-down pile starts shuffled
        cards = [kind | seen << SEEN | copy + place << COPY | number << BACK for place, kind in enumerate(kinds)]
        start = blueprint["first_pile_cell"] + number * blueprint["pile_cells"]
        blueprint["first_cells"][start : start + 1 + len(cards)] = len(cards), *cards
        copy += len(cards)


def _lay_out_inputs(blueprint: Record, game: Declaration, players: int) -> None:
    piles = [(name, owner) for name, _, owner in piles_at(game, players)]
    starts = {pile: blueprint["first_pile_cell"] + place * blueprint["pile_cells"] for place, pile in enumerate(piles)}
    readings: list[Any] = []
    pile_readings: list[Any] = []
    steps: list[int] = []
    for part, owner in enumerate(_owners(players)):
        inputs = (inputs_of(game) or ())[owner != NO_TARGET]
        first = 0 if owner == NO_TARGET else game.table_cells + owner * game.seat_cells
        for each in inputs.readings:
            cell = starts[each.name, owner] if each.cell < 0 else first + each.cell
            readings.append((cell, len(steps), len(each.steps), each.is_word))
            steps += each.steps
        pile_readings += [(starts[each.name, owner], each.planes, each.has_top) for each in inputs.piles]
        blueprint["reading_ends"][part], blueprint["pile_reading_ends"][part] = len(readings), len(pile_readings)
    for name, values in (("readings", readings), ("pile_readings", pile_readings), ("steps", steps)):
        blueprint[name][: len(values)] = values


@functools.cache
def _blueprint(game: Declaration, settings: tuple[tuple[str, Any], ...], players: int) -> Record:
    blueprint, rules = blank(BLUEPRINT), dict(settings)
    blueprint["kinds"], blueprint["deck"] = len(game.cards), list(game.all_piles).index(game.deck) if game.deck else -1
    blueprint["first_number_action"], blueprint["first_seat_action"] = len(game.words), len(options_of(game))
    blueprint["table_cells"], blueprint["seat_cells"] = game.table_cells, game.seat_cells
    blueprint["table_piles"], blueprint["seat_piles"] = len(game.piles(False)), len(game.piles(True))
    blueprint["piles_in_use"] = len(list(piles_at(game, players)))
    blueprint["first_pile_cell"] = game.table_cells + players * game.seat_cells
    blueprint["pile_cells"] = 1 + card_count(game, rules, players)
    blueprint["cells_in_use"] = blueprint["first_pile_cell"] + blueprint["piles_in_use"] * blueprint["pile_cells"]
    for place, (name, field) in enumerate(game.settings.items()):
        blueprint["settings"][place] = (
            game.word_numbers[rules[name]] if isinstance(field, declare.Word) else rules[name]
        )
    _lay_out_numbers(blueprint, game, players)
    _lay_out_piles(blueprint, game, rules, players)
    _lay_out_inputs(blueprint, game, players)
    in_python = BLUEPRINTS[address_of(blueprint)] = quick(blueprint)
    in_python.declaration = game
    return blueprint


def pack_rules(game: Declaration, rules: Rules, state: State) -> None:
    state["rules"]["blueprint"] = address_of(_blueprint(game, tuple(rules.items()), int(state["players"])))


# A user's game as the core sees it, made from its declaration alone. None of its code runs here.

ENGINE = Engine(
    name="kit",
    state=table.STATE,
    view=table.VIEW,
    notes=table.NOTES,
    deal=engine.deal,
    list_moves=engine.list_moves,
    apply=engine.apply,
    observe=engine.observe,
    take_notes=engine.take_notes,
    sample_world=engine.sample_world,
    write_figures=engine.write_figures,
    consults=True,
    view_parts=table.VIEW_PARTS,
)


def _settings(game: Declaration) -> Iterator[Setting]:
    for name, field in game.settings.items():
        if isinstance(field, declare.Word):
            yield Setting(name, field.choices[0], Word(tuple(field.choices)), "A setting of the game")
        elif name in game.switches:
            yield Setting(name, bool(getattr(field, "start", 0)), Switch(), "A setting of the game")
        elif isinstance(field, declare.Number):
            yield Setting(name, field.start, Whole(field.low, field.high), "A setting of the game")
    for name, pile in game.all_piles.items():
        for card, copies in pile.cards.items():
            key = copies_key(game, name, card)
            yield Setting(key, copies, Whole(0, limits.CARDS), f"The copies that start in {name}")


def _dealt_copies(game: Declaration, rules: Rules) -> dict[str, int]:
    cards = game.all_piles[game.deck].cards if game.deals_hands else {}
    return {game.card_keys[card]: rules[copies_key(game, game.deck, card)] for card in cards}


@functools.cache
def declaration_of(game: Game) -> Declaration:
    return _declaration(json.dumps((game.definition or {})["declaration"]))


@functools.cache
def _declaration(text: str) -> Declaration:
    return Declaration.from_json(json.loads(text))


@functools.cache
def _game(text: str) -> Game:
    definition = json.loads(text)
    game = _declaration(json.dumps(definition["declaration"]))
    narrator = narrator_of(game)
    return Game(
        name=game.name,
        title=game.name.replace("_", " ").title(),
        about=game.about,
        definition=definition,
        engine=ENGINE,
        encoding=encoding_of(game),
        dialect=dialect_of(game),
        narrator=lambda rules: narrator,
        vocabulary=functools.partial(vocabulary, game),
        settings=list(_settings(game)),
        variants={"classic": {}} | game.variants,
        seats=game.players,
        usual_seats=min(max(game.players[0], 2), game.players[-1]),
        check_rules=functools.partial(check_rules, game),
        pack_rules=functools.partial(pack_rules, game),
        cards=lambda rules: {key: number for number, key in enumerate(game.card_keys.values())},
        card_titles=lambda rules: {key: card for card, key in game.card_keys.items()},
        dealt_copies=functools.partial(_dealt_copies, game),
        figures=("tied",),
        plain_figures=lambda rules: ("tied",),
        metrics={"tied": "Ties"},
        switches=("tied",),
        has_secrets=game.has_secrets,
        can_be_lost_by_all=True,
    )


def kit_game(definition: Mapping[str, Any]) -> Game:
    """A definition holds the game's `declaration`, and its `source` as a script's is stored."""
    return _game(json.dumps(definition))
