"""A user's game as the core sees it, made from its declaration alone. None of its code runs here."""

import functools
import json
from collections.abc import Iterator, Mapping
from typing import Any

from tacosim import limits
from tacosim.engine.game import Engine, Game
from tacosim.games.homemade import blueprint, engine, fields, state, view, worlds
from tacosim.games.homemade.declaration import Declaration
from tacosim.games.homemade.dialect import dialect_of
from tacosim.games.homemade.encoding import encoding_of
from tacosim.games.homemade.narration import narrator_of
from tacosim.houserules.settings import Rules, Setting, Switch, Whole, Word

ENGINE = Engine(
    name="kit",
    state=state.STATE,
    view=state.VIEW,
    notes=state.NOTES,
    deal=engine.deal,
    list_moves=engine.list_moves,
    apply=engine.apply,
    observe=view.observe,
    take_notes=worlds.take_notes,
    sample_world=worlds.sample_world,
    write_figures=engine.write_figures,
    consults=True,
    view_parts=state.VIEW_PARTS,
)


def _settings(game: Declaration) -> Iterator[Setting]:
    for name, field in game.settings.items():
        if isinstance(field, fields.Word):
            yield Setting(name, field.choices[0], Word(tuple(field.choices)), "A setting of the game")
        elif name in game.switches:
            yield Setting(name, bool(getattr(field, "start", 0)), Switch(), "A setting of the game")
        elif isinstance(field, fields.Number):
            yield Setting(name, field.start, Whole(field.low, field.high), "A setting of the game")
    for name, pile in game.all_piles.items():
        for card, copies in pile.cards.items():
            key = blueprint.copies_key(game, name, card)
            yield Setting(key, copies, Whole(0, limits.CARDS), f"The copies that start in {name}")


def _dealt_copies(game: Declaration, rules: Rules) -> dict[str, int]:
    cards = game.all_piles[game.deck].cards if game.deals_hands else {}
    return {game.card_keys[card]: rules[blueprint.copies_key(game, game.deck, card)] for card in cards}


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
        check_rules=functools.partial(blueprint.check_rules, game),
        pack_rules=functools.partial(blueprint.pack_rules, game),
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
