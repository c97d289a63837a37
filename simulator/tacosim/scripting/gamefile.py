"""Opening a game by its name, or a user's own by its path."""

import contextlib
import dataclasses
import functools
import os
import types
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tacosim.engine.game import Game
from tacosim.errors import InputError, ScriptError
from tacosim.games import GAMES, find_game
from tacosim.houserules.resolve import resolve_rules
from tacosim.scripting.source import Source, run_file, run_stored

from tacosim.scripting.declaring import Misdeclared, declared, line_of
from tacosim.scripting.gamecode import GameCode, deals_hands

_modules: dict[Game, types.ModuleType] = {}


def _defined(module: types.ModuleType, source: Source) -> Game:
    path = Path(source.path or "")
    try:
        declaration = declared(module, path)
    except Misdeclared as fault:
        complaint, name = fault.args
        line = line_of(source.files[path.name], name)
        raise ScriptError(f"{path}{f', line {line}' if line else ''}: {complaint}.") from None
    draft = find_game(declaration.name, {"declaration": declaration.as_json(), "source": dataclasses.asdict(source)})
    try:
        for settings in draft.variants.values():
            resolve_rules(draft, settings)
    except InputError as error:
        raise ScriptError(f"{path}, line {line_of(source.files[path.name], 'VARIANTS')}: {error}") from None
    with contextlib.suppress(InputError):  # a table that cannot be laid out is refused when it is asked for
        declaration = dataclasses.replace(declaration, deals_hands=deals_hands(draft, module))
    return find_game(declaration.name, {**(draft.definition or {}), "declaration": declaration.as_json()})


def open_file(name: str) -> Game:
    """A user's file is run afresh, so an edit takes effect at once."""
    module, source = run_file(Path(name.strip()).expanduser())
    game = _defined(module, source)
    _modules.setdefault(game, module)
    return game


def module_of(game: Game) -> types.ModuleType:
    """A stored game's text is run here, so the caller must have reason to trust it."""
    if game not in _modules:
        source = Source(**(game.definition or {})["source"])
        module, _ = run_stored(source)
        if _defined(module, source) is not game:
            raise ScriptError(f"The stored text of {source.name} does not declare the game that was stored with it.")
        _modules[game] = module
    return _modules[game]


@functools.cache
def code_of(game: Game) -> GameCode:
    return GameCode(game, module_of(game))
