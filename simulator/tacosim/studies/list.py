"""`list`: the games, their variants and their built-in strategies."""

import inspect

from tacosim.games import GAMES
from tacosim.houserules.writing import as_assignment
from tacosim.render.findings import Findings, Table
from tacosim.scripting.gamefile import GameName, open_game
from tacosim.scripting.script import built_in_files, load_built_in
from tacosim.studies.result import Summary


def list_choices(game: "GameName | None" = None) -> Summary:
    """The games, with their variants and built-in strategies."""
    table = Table("choices", "", ("Name", "Kind", "What it is"), text_columns=3)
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
        for name, kind, about in entries:
            row = {"game": found.name, "kind": kind, "name": name, "about": about}
            table.add(row, name if kind == "game" else f"  {name}", kind, about)
    return Summary(Findings("Games, variants and strategies", [table], ["Variants combine with +, as in A+B."]))
