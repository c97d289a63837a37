"""A user's game as the core sees it, made from its declaration."""

import functools
import json
from collections.abc import Iterator, Mapping
from typing import Any

from tacosim import limits
from tacosim.engine.game import Engine, Game
from tacosim.engine.plainview import quick
from tacosim.engine.records import EVERYONE, NO_TARGET, Record, State, blank
from tacosim.errors import InputError
from tacosim.houserules.settings import Rules, Setting, Switch, Whole, Word
from tacosim.jit.intrinsics import address_of
from tacosim.kit import declare, engine, table
from tacosim.kit.declare import RECENT, Declaration
from tacosim.kit.encoding import encoding_of, inputs_of, options_of
from tacosim.kit.objects import dialect_of
from tacosim.kit.table import BACK, BLUEPRINT, BLUEPRINTS, CELLS, COPY, SEEN
from tacosim.kit.words import narrator_of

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
