"""Reading a user's game from the names that its file defines."""

import ast
import contextlib
import dataclasses
import functools
import inspect
import random
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tacosim import limits
from tacosim.engine.game import SCORINGS, Game
from tacosim.errors import InputError, ScriptError
from tacosim.games import find_game
from tacosim.houserules.resolve import resolve_rules
from tacosim.kit import declare
from tacosim.kit.code import deals_hands
from tacosim.kit.declare import MOST_NUMBERS, MOST_PILES, MOST_SETTINGS, MOST_WORDS, SEAT_FIELDS, Declaration
from tacosim.kit.encoding import inputs_of
from tacosim.kit.game import declaration_of
from tacosim.kit.objects import SEAT_NAMES, TABLE_NAMES
from tacosim.kit.trial import VettedCode
from tacosim.scripts.identity import GENERATORS, Reach, code_objects, names_used
from tacosim.scripts.load import Source, run_file, run_stored
from tacosim.scripts.python.texts import questions_in, with_blanks

# Reading a user's game from the names that its file defines, and refusing what the engine cannot play.

RESERVED_SETTINGS = ("game", "variant", "players", "teams", "cards", "rules")


class Misdeclared(Exception):
    """Its arguments are the complaint, and the name in the file that it is about."""


def _require(holds: object, complaint: str, name: str = "") -> None:
    if not holds:
        raise Misdeclared(complaint, name)


def line_of(text: str, name: str) -> int | None:
    """The line on which a file first defines a name."""
    nodes = (node for node in ast.walk(ast.parse(text)) if not isinstance(getattr(node, "ctx", None), ast.Load))
    lines = [getattr(node, "lineno", 0) for node in nodes if name in (getattr(node, "id", 0), getattr(node, "name", 0))]
    return min(lines, default=None)


def _players(given: Any) -> range:
    is_listed = isinstance(given, range | list | tuple)
    sizes = [given] if isinstance(given, int) else list(given[: limits.SEATS + 1]) if is_listed else []
    is_range = sizes and all(type(each) is int for each in sizes) and sizes == list(range(sizes[0], sizes[-1] + 1))
    _require(
        is_range and sizes[0] >= 1 and sizes[-1] <= limits.SEATS,
        f"PLAYERS must be a number or a range of them, from 1 to {limits.SEATS}. Write PLAYERS = range(2, 5)",
        "PLAYERS",
    )
    return range(sizes[0], sizes[-1] + 1)


def _fields(module: types.ModuleType, holder: str, reserved: tuple[str, ...]) -> dict[str, declare.Field]:
    declared = getattr(module, holder, type(holder, (), {}))
    _require(isinstance(declared, type), f"{holder} must be a class. Write class {holder}:", holder)
    members = {name: each for kind in declared.__mro__[-2::-1] for name, each in vars(kind).items() if name[:2] != "__"}
    for name, field in members.items():
        _require(
            isinstance(field, declare.Field),
            f"{holder}.{name} must be a Number, a Word or a Pile. Put functions and constants outside the class",
            name,
        )
        _require(
            name not in reserved and name[0] != "_", f"{holder}.{name} is a name of tacosim's own. Choose another", name
        )
        _require(
            holder == "Seat" or field.seen_by in (declare.EVERYONE, declare.NOBODY),
            f'the table has no owner, so Table.{name} is seen by "everyone" or "nobody"',
            name,
        )
    return members


def _setting(name: Any, given: Any) -> declare.Field:
    _require(
        isinstance(name, str) and name.isidentifier() and name[0] != "_" and name not in RESERVED_SETTINGS,
        f"SETTINGS cannot have the key {name!r}. Choose another, of letters and underscores",
        "SETTINGS",
    )
    if isinstance(given, int) and abs(given) <= declare.LARGEST:
        return declare.Number(0 if given >= 0 else -declare.LARGEST, declare.LARGEST, int(given))
    _require(
        isinstance(given, declare.Number | declare.Word) and not getattr(given, "count", None),
        f"the setting {name} cannot be {given!r}. Write a whole number, True or False, a Number or a Word",
        "SETTINGS",
    )
    return given


def _dict(module: types.ModuleType, name: str) -> dict[Any, Any]:
    _require(isinstance(getattr(module, name, {}), Mapping), f"{name} must be a dict", name)
    return dict(getattr(module, name, {}))


def _function(module: types.ModuleType, name: str, *parameters: str) -> list[Any]:
    """The function, if the file has it."""
    function = getattr(module, name, None)
    if function is None and name != "turn":
        return []
    is_fit = isinstance(function, types.FunctionType) and len(inspect.signature(function).parameters) == len(parameters)
    _require(
        is_fit,
        f"a game needs a plain function, def {name}({', '.join(parameters)}). `tacosim invent` writes an example",
        name,
    )
    _require(not inspect.isgeneratorfunction(function), f"{name} cannot yield. Call ask for a decision", name)
    return [function]


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _texts_in([list(value), list(value.values())])
    elif isinstance(value, set | frozenset):
        yield from sorted(_texts_in(list(value)))
    elif isinstance(value, list | tuple):
        yield from (text for each in value for text in _texts_in(each))
    elif not callable(value) and not isinstance(value, types.ModuleType | types.CodeType):
        yield from _texts_in(list(getattr(value, "__dict__", {}).values()))


def _spoken(reached: Reach) -> list[str]:
    """The texts in the game's code, and in the globals that it reads. Bytecode would differ between Pythons."""
    texts = [text for namespace, name in reached.variables for text in _texts_in(namespace.get(name))]
    for file, source in reached.texts.items():
        own = [code for each in reached.functions for code in code_objects(each.__code__) if code.co_filename == file]
        lines = {line for code in own for *_, line in code.co_lines()}
        nodes = list(ast.walk(ast.parse(source)))
        statements = [
            node
            for node in nodes
            if isinstance(node, ast.stmt) and not hasattr(node, "body") or isinstance(node, ast.expr | ast.pattern)
        ]
        used = {id(part) for node in statements if node.lineno in lines for part in ast.walk(node)}
        used -= {id(node.value) for node in nodes if isinstance(node, ast.Expr)}  # docstrings
        texts += [
            node.value
            for node in nodes
            if id(node) in used and isinstance(node, ast.Constant) and isinstance(node.value, str)
        ]
    return list(dict.fromkeys(texts))


def _calls(reached: Reach) -> list[ast.Call]:
    return [node for text in reached.texts.values() for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]


def _built_questions(reached: Reach) -> list[str]:
    asks = [call for call in _calls(reached) if ast.unparse(call.func).rpartition(".")[2] == "ask"]
    return list(dict.fromkeys(text for call in asks for node in questions_in(call) if (text := with_blanks(node))))


def _aim(module: types.ModuleType, players: range) -> dict[str, Any]:
    scoring, teams = getattr(module, "SCORING", None), getattr(module, "TEAMS", None)
    _require(
        scoring is None or (isinstance(scoring, str) and scoring in SCORINGS),
        f'SCORING cannot be {scoring!r:.40}. Write "highest", "lowest" or "stakes"',
        "SCORING",
    )
    _require(
        teams is None or (type(teams) is int and teams >= 0 and any(size % (teams or 1) == 0 for size in players)),
        f"TEAMS cannot be {teams!r:.40}. Write a number of teams that can share the seats equally, or 0 for none",
        "TEAMS",
    )
    return {"scoring": scoring, "teams": teams}


def _has_secrets(reached: Reach, seat: Mapping[str, declare.Field]) -> bool:
    """It only steers how master explores, so it need not find every way to keep one."""
    has_secret_choice = any(each.arg == "secret" for call in _calls(reached) for each in call.keywords)
    is_private = any(each.seen_by != declare.EVERYONE for each in seat.values())
    return is_private or has_secret_choice or "show" in reached.names


def _check_limits(game: Declaration) -> None:
    numbers = game.table_cells + game.players[-1] * game.seat_cells
    counts = {
        "kinds of card": (len(game.cards), limits.KINDS),
        "different texts, with the cards' names": (len(game.words), MOST_WORDS),
        "settings": (len(game.settings), MOST_SETTINGS),
        "piles in Table and Seat": (len(game.all_piles), MOST_PILES),
        "numbers at its largest table": (numbers, MOST_NUMBERS),
    }
    for what, (count, most) in counts.items():
        _require(count <= most, f"the game has {count} {what}, and the limit is {most}")
    _require(inputs_of(game), "the game shows more than a network has inputs for. Narrow some ranges, or drop a list")


def declared(module: types.ModuleType, path: Path) -> Declaration:
    code = [*_function(module, "turn", "table", "seat"), *_function(module, "setup", "table")]
    reached = Reach(*code)
    has_own_luck = any(isinstance(value, GENERATORS) for _, value in reached.met.values()) or reached.has(
        random, np.random
    )
    libraries = [name for each in reached.functions for name in names_used(each, "IMPORT_NAME")]
    libraries += reached.names if reached.has(np) else ()
    _require(
        reached.is_exact and not has_own_luck and "random" not in libraries,
        "a turn is run again after each decision, so it cannot use `random`, files or the clock. Use roll and shuffle",
        "turn",
    )
    table, own = _fields(module, "Table", TABLE_NAMES), _fields(module, "Seat", SEAT_NAMES)
    score = own.get("score", SEAT_FIELDS["score"])
    _require(isinstance(score, declare.Number) and not score.count, "Seat.score must be a single Number", "score")
    for name, field in own.items():
        are_both_piles = isinstance(field, declare.Pile) and isinstance(table.get(name), declare.Pile)
        _require(not are_both_piles, f"Table and Seat both have a pile called {name}. Rename one", name)
    settings, variants = _dict(module, "SETTINGS"), _dict(module, "VARIANTS")
    _require(
        all(
            isinstance(name, str)
            and isinstance(each, dict)
            and all(isinstance(value, int | str) for value in each.values())
            for name, each in variants.items()
        ),
        'VARIANTS must give each name its settings, as in {"short": {"goal": 50}}',
        "VARIANTS",
    )
    players = _players(getattr(module, "PLAYERS", None))
    game = Declaration(
        name=path.stem.lower(),
        about=inspect.cleandoc(module.__doc__ or ""),
        players=players,
        table=table,
        seat=SEAT_FIELDS | own,
        settings={name: _setting(name, given) for name, given in settings.items()},
        switches=[name for name, given in settings.items() if isinstance(given, bool)],
        variants=variants,
        spoken=_spoken(reached),
        has_casual=bool(_function(module, "casual", "view", "moves")),
        has_secrets=_has_secrets(reached, own),
        questions=_built_questions(reached),
        **_aim(module, players),
    )
    _check_limits(game)
    return game


# Opening a game by its name, or a user's own by its path.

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
        own, stored = declaration_of(_defined(module, source)), declaration_of(game)
        if (own.shape, own.settings, own.players) != (stored.shape, stored.settings, stored.players):
            raise ScriptError(f"The stored text of {source.name} does not declare the game that was stored with it.")
        _modules[game] = module
    return _modules[game]


@functools.cache
def code_of(game: Game) -> VettedCode:
    return VettedCode(game, module_of(game))
