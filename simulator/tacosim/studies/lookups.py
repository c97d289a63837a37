"""`list`, `rules`, `new` and `invent`: what there is, and files to start from."""

import importlib.resources
import inspect
import os
from pathlib import Path

from tacosim.errors import InputError, naming_failure
from tacosim.games import GAMES, GameName, open_game
from tacosim.houserules.resolve import as_assignment, rules_as_toml
from tacosim.options import RulesSources
from tacosim.render.findings import Column, Findings, tabulate
from tacosim.runs.request import Request
from tacosim.scripts.load import built_in_files, load_built_in
from tacosim.studies.driver import Summary

STRATEGIES = Path(str(importlib.resources.files("tacosim.strategies")))


def list_choices(game: "GameName | None" = None) -> Summary:
    """The games, with their variants and built-in strategies."""
    rows = []
    for found in map(open_game, [game] if game else GAMES):
        seats = " to ".join(map(str, sorted({found.seats[0], found.seats[-1]})))
        entries = [(found.name, "game", f"{found.title}, for {seats} players")]
        for name, settings in found.variants.items():
            about = ", ".join(as_assignment(key, value) for key, value in settings.items())
            entries.append((name, "variant", about or "the defaults"))
        for name in built_in_files(found):
            script = load_built_in(found, name)
            idea = (
                inspect.cleandoc(script.function.__globals__["__doc__"]).split("\n")[0]
                if script.is_ours
                else "The game's own."
            )
            if script.defaults:
                idea += f" Parameters: {', '.join(script.defaults)}."
            entries.append((name, "strategy", idea))
        rows += [(found.name, kind, name, about) for name, kind, about in entries]
    columns = [Column("game"), Column("kind", "Kind"), Column("name", "Name"), Column("about", "What it is")]
    table = tabulate("choices", "", columns, rows)
    return Summary(Findings("Games, variants and strategies", ["Variants combine with +, as in A+B."], [table]))


def rules(game: GameName, *, variant: str | None = None, rules: RulesSources = None) -> str:
    """The rules in force, as the text of a commented rules file."""
    request = Request(game, {"variant": variant, "rules": rules})
    return rules_as_toml(request.game, request.rules)


def _copied(starter: Path, file: str | os.PathLike[str], what: str) -> Path:
    path = Path(file).expanduser()
    if path.suffix != ".py":
        raise InputError(f"A {what}'s name ends in .py. Try {path}.py.")
    with naming_failure(f"create {path}", "Choose another name."):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as copy:
            copy.write(starter.read_bytes())
    return path


def new(game: GameName, file: str | os.PathLike[str]) -> Path:
    """Write a commented script to start from. An existing file is never overwritten."""
    return _copied(STRATEGIES / open_game(game).engine.name / "_starter.py", file, "script")


def invent(file: str | os.PathLike[str]) -> Path:
    """Write a small, working game to start from. An existing file is never overwritten."""
    return _copied(STRATEGIES / "kit" / "_game.py", file, "game")
