"""The public surface, the direction of imports, and the docs and notebooks."""

import ast
import graphlib
import importlib
import inspect
import re
import shlex
import typing

import nbclient
import nbformat
import pytest

import tacosim
from support import DATA, ROOT
from tacosim.cli.main import cli as commands
from tacosim.games import GAMES, find_game
from tacosim.live import replay as events
from tacosim.runs import plan as pace, request
from tacosim.scripts.load import built_in_files, load_built_in
from tacosim.studies import design, explain, train, tune, value
from tacosim.training import jobs as adapting

PACKAGE = ROOT / "simulator" / "tacosim"
SCRIPT_MODULES = ["tacosim.toolkit", *(f"tacosim.games.{game}" for game in GAMES)]
LAYERS = "jit houserules engine games toolkit learn scripts runs kit training stats render studies live web cli".split()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def arguments(function):
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind == parameter.VAR_KEYWORD:
            yield from sorted(typing.get_args(parameter.annotation)[0].__annotations__)
        else:
            yield "*" * (parameter.kind == parameter.VAR_POSITIONAL) + name


def fields(dtype):
    for name in dtype.base.names or ():
        if not name.startswith("_"):
            yield name
            yield from (f"{name}.{inner}" for inner in fields(dtype.base[name]))


def surface():
    samples = [
        tacosim.run("burrito", "random", games=1),
        tacosim.replay("burrito", "random"),
        tacosim.new_game("burrito"),
        tacosim.advise("tacocat", {"decision": "duel", "hand": [1, 2]}, strategy="random", games=1),
    ]
    for name in sorted({*tacosim.__all__, "list"}):
        member = getattr(tacosim, name)
        yield f"tacosim.{name}" + (f"({', '.join(arguments(member))})" if inspect.isfunction(member) else "")
    for sample in samples:
        yield from (f"{type(sample).__name__}.{name}" for name in dir(sample) if not name.startswith("_"))
    for name, command in sorted(commands.commands.items()):
        yield f"tacosim {name} " + " ".join(each.opts[0] for each in command.params)
    for module in [*SCRIPT_MODULES, "tacosim.kit", "tacosim.pettingzoo"]:
        yield from (f"{module}.{name}" for name in importlib.import_module(module).__all__)
    for game in map(find_game, GAMES):
        yield from (f"{game.name} view.{name}" for name in fields(game.engine.view))
        yield from (f"{game.name} setting {setting.key}" for setting in game.settings)
        yield from (f"{game.name} variant {name}" for name in game.variants)
        yield from (
            f"{game.name} strategy {name}:{','.join(load_built_in(game, name).defaults)}"
            for name in built_in_files(game)
        )
        yield f"{game.name} columns {' '.join(tacosim.run(game.name, 'random', players=2, games=1).games)}"


def test_the_public_surface_is_pinned(matches_stored):
    """Names may be added. One that changes or goes would break users' programs."""
    matches_stored(DATA / "public_surface.txt", "\n".join(surface()) + "\n")


def test_no_package_hides_a_public_function():
    """Importing `tacosim.train.loop` would make `tacosim.train` the package."""
    assert not {path.stem for path in PACKAGE.iterdir()} & set(tacosim.__all__)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_one_way_and_only_the_games_know_a_game():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports(path):
            parts = name.split(".")
            if layer in LAYERS and parts[0] == "tacosim" and parts[1:2] and parts[1] in LAYERS:
                assert LAYERS.index(parts[1]) <= LAYERS.index(layer), (path, name)
            assert layer == "games" or not set(GAMES) & set(parts), (path, name)
        constants = {
            node.value for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Constant)
        }
        assert layer == "games" or not constants & {*GAMES, *find_game("burrito").cards({})}, path


def test_no_modules_import_each_other_in_a_circle():
    modules = {
        ".".join(("tacosim", *path.relative_to(PACKAGE).with_suffix("").parts)): path for path in PACKAGE.rglob("*.py")
    }
    needs = {
        name: {
            each for imported in imports(path) for each in (imported, imported.rpartition(".")[0]) if each in modules
        }
        for name, path in modules.items()
    }
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) == len(modules)


def listed_in(page, heading):
    """The names in the first column of the tables under a heading."""
    section = re.split(r"\n## ", (ROOT / "docs" / page).read_text().partition(f"\n## {heading}\n")[2])[0]
    cells = re.findall(r"^\| (.*?) \|", section, re.MULTILINE)
    return {re.sub(r"\[\w+\]|\(.*", "", name) for cell in cells for name in re.findall(r"`(.+?)`", cell)}


@pytest.mark.parametrize("name", GAMES)
def test_the_docs_list_every_view_field_move_helper_setting_and_variant(name):
    game, page = find_game(name), f"{name}.md"
    every_field = set(fields(game.engine.view)) - {"params", "memory"}
    assert listed_in(f"{name}-scripts.md", "The view") == {
        f for f in every_field if not any(g.startswith(f"{f}.") for g in every_field)
    }
    exported = set(importlib.import_module(f"tacosim.games.{name}").__all__)
    assert (
        listed_in(f"{name}-scripts.md", "Moves") | listed_in(f"{name}-scripts.md", "Constants and helpers") == exported
    )
    assert listed_in(page, "Variants") == set(game.variants)
    assert listed_in(page, "Settings") == {re.sub(r"\..*", ".KEY", setting.key) for setting in game.settings}
    assert listed_in(page, "Strategies") == set(built_in_files(game))


def test_the_docs_list_the_toolkit_and_every_command_and_option():
    assert listed_in("strategies.md", "The toolkit") == set(importlib.import_module("tacosim.toolkit").__all__)
    assert listed_in("games.md", "The kit") >= set(importlib.import_module("tacosim.kit").__all__)
    assert listed_in("commands.md", "The commands") == set(commands.commands)
    page = (ROOT / "docs" / "commands.md").read_text()
    flags = {
        each.opts[0] for command in commands.commands.values() for each in command.params if each.opts[0][0] == "-"
    }
    assert {flag for flag in flags if f"`{flag}" not in page} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_the_examples_run_and_the_links_lead_somewhere(page, cli, write, monkeypatch):
    """A block that starts with `# NAME` is that file. Sizes are cut down, and `console` blocks are not run."""
    text, scope = page.read_text(encoding="utf-8"), {}
    real_count = pace.game_count
    monkeypatch.setattr(request, "DEFAULT_GAMES", 60)
    monkeypatch.setattr(
        pace, "game_count", lambda given, name="games": min(real_count(given), 60 + real_count(given) // 10**6)
    )
    # A module that was first imported during this test would keep the patch for good, so each is imported above.
    for module in (events, request, train, tune):
        monkeypatch.setattr(module, "game_count", pace.game_count)
    for module in (design, explain, value):
        monkeypatch.setattr(module, "DEFAULT_GAMES", 60)
    monkeypatch.setattr(adapting, "DECISIONS", 4000)
    monkeypatch.setattr("builtins.input", lambda prompt: "q")
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if file := re.match(r"# (\S+\.(?:py|toml))\n", block):
            write(file[1], block)
        elif kind == "python":
            exec(block, scope)
        elif kind == "sh":
            for line in block.splitlines():
                words, _, target = line.partition(" > ")
                status, output, messages = cli(*shlex.split(words, comments=True)[1:])
                assert status == 0 and line.startswith("tacosim "), (line, messages)
                if target:
                    write(target.split()[0], output)
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_notebook_has_its_outputs_and_runs_at_a_small_size(path):
    notebook = nbformat.read(path, 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in cells) and "image/png" in str([cell.outputs for cell in cells])
    cells[0].source, sizes = re.subn(r"GAMES = [\d_]+", "GAMES = 400", cells[0].source)
    assert sizes == 1
    nbclient.NotebookClient(notebook, timeout=300).execute()
