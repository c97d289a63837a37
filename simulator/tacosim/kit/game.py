"""A user's game as the core sees it, made from its declaration."""

import functools
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from tacosim import limits
from tacosim.engine.game import (
    WINNING_SEATS,
    Correction,
    Engine,
    Game,
)
from tacosim.engine.plainview import quick
from tacosim.engine.records import EVERYONE, NO_TARGET, Record, State, blank
from tacosim.engine.tips import IS_EQUAL, LEAD, Measure, MoveKind, Vocabulary, field_at
from tacosim.errors import InputError
from tacosim.houserules.settings import Rules, Setting, Switch, Whole, Word
from tacosim.jit.intrinsics import address_of
from tacosim.kit import declare, engine, table, worlds
from tacosim.kit.declare import RECENT, Declaration, cells_of
from tacosim.kit.encoding import encoding_of, inputs_of, options_of
from tacosim.kit.objects import dialect_of
from tacosim.kit.table import (
    BACK,
    BLUEPRINT,
    BLUEPRINTS,
    CELLS,
    COPY,
    SEEN,
)
from tacosim.kit.words import narrator_of, option_names, spaced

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
    seats = ["yourself", *(f"the player {place} after you" for place in range(1, players))]
    for action, words in enumerate([*(f'"{each}"' for each in option_names(game)), *seats]):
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
            own = f"{whose} {spaced(name)}"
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
        own = f"{'the' if name in game.table else 'your'} {spaced(name)}"
        steps = [step for step in LADDER if step < min(pile_cells, 12)]
        measures[f"{name}_size".lower()] = Measure(
            [at("cells", first_pile + place * pile_cells)], f"{own} has {{}} cards", steps, f"{own} is empty"
        )
    decisions = {
        f'Whether to say "{word}"': f"choose {_plain_name(word)}" for word in game.spoken[:12] if _plain_name(word)
    }
    return Vocabulary(kinds, measures, STAGES, decisions)


def check_rules(game: Declaration, rules: Rules, players: int) -> None:
    if players % (game.teams or 1):
        raise InputError(f"{game.teams} equal teams cannot share {players} seats. Change --players.")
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
    blueprint["texts"] = len(game.texts)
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
    state["teams_are_guessed"] = game.teams is None
    state["rules"]["blueprint"] = address_of(_blueprint(game, tuple(rules.items()), int(state["players"])))


# A user's game as the core sees it, made from its declaration alone. None of its code runs here.

ENGINE = Engine(
    name="kit",
    state=table.STATE,
    view=table.VIEW,
    notes=worlds.NOTES,
    deal=engine.deal,
    list_moves=engine.list_moves,
    apply=engine.apply,
    observe=engine.observe,
    take_notes=worlds.take_notes,
    sample_world=worlds.sample_world,
    world_rules=worlds.follow,
    write_figures=engine.write_figures,
    consults=True,
    view_parts=table.VIEW_PARTS,
    history_parts=engine.ANSWERS,
)

CORRECTIONS = [
    Correction("a seat that was out could take a turn, and playouts had worlds that could not be", lambda *_: True)
]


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
    narrator, sizes = narrator_of(game), [size for size in game.players if size % (game.teams or 1) == 0]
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
        usual_seats=next((size for size in sizes if size >= 2 * (game.teams or 1)), sizes[-1]),
        scoring=game.scoring,
        teams=game.teams,
        corrections=CORRECTIONS,
        check_rules=functools.partial(check_rules, game),
        pack_rules=functools.partial(pack_rules, game),
        cards=lambda rules: {key: number for number, key in enumerate(game.card_keys.values())},
        card_titles=lambda rules: {key: card for card, key in game.card_keys.items()},
        dealt_copies=functools.partial(_dealt_copies, game),
        figures=("tied", WINNING_SEATS),
        plain_figures=lambda rules: ("tied",),
        metrics={"tied": "Ties"},
        switches=("tied",),
        has_secrets=game.has_secrets,
        can_be_lost_by_all=True,
    )


def kit_game(definition: Mapping[str, Any]) -> Game:
    """A definition holds the game's `declaration`, and its `source` as a script's is stored."""
    return _game(json.dumps(definition))
