"""No shortcut changes a script's games, wherever the script keeps its helpers, and the cross-check would see it."""

import signal
import subprocess
import warnings

import pytest

import tacosim
from scripting.test_meaning import HEADER, RATE, interpreted, run
from support import DATA, start
from tacosim.scripts.player import Player

FAULTS = DATA / "faults"
ENVIOUS = "return {gap} if move.action == PLAY and move.card == ORDER_ENVY else 0.5 * (move.target == 0)"
COMPILED = {
    **{name: (FAULTS / f"{name}.py").read_text() for name in ("helper_as_default", "generator", "single_precision")},
    "a rare clip": (FAULTS / "clip.py")
    .read_text()
    .replace("meal[HOT_SAUCE_BOSS] == 2 and view.hand[ORDER_ENVY] == 2", "meal[0] < 9"),
    "a helper in a tuple": HEADER
    + "HELP = (meal_score, 1)\n"
    + RATE
    + ENVIOUS.format(gap="HELP[0](view, move.target)"),
    "a built-in as a default": "from tacosim.strategies.burrito import greedy\n"
    "def rate(view, move, base=greedy.rate):\n    return base(view, move)",
    "master as a default": "from tacosim.toolkit import master_chance\n"
    "def rate(view, move, chance=master_chance):\n    return chance(view, move)",
    "a write to the rules": HEADER
    + RATE
    + "view.rules.traits[0].draw += 1\n    return view.rules.traits[0].draw * move.card % 5",
    "a write to a spare seat": HEADER
    + RATE
    + "view.seats[7].score += 1\n    return view.seats[7].score * move.card % 5",
    "a generator that writes": HEADER
    + "def counted(view, moves):\n    for move in moves:\n        view.memory[0] += 1\n"
    "        yield move\ndef choose(view, moves):\n"
    "    return max(counted(view, moves), key=lambda m: m.card * view.memory[0] % 7)",
    "methods and calls on narrow numbers": HEADER
    + RATE
    + "hand = view.hand.copy()\n    hand[0] = 40_000 + np.square(view.rules.deck[0] * 1)\n"
    "    return (hand[0] * move.card + np.sort(view.trash)[-1] + sum(n for n in reversed(view.hand))) % 7",
    "an alias of a narrow array": HEADER
    + RATE
    + "hand = view.hand\n    return (hand * hand * 9000)[move.card % 13] % 7",
}


@pytest.fixture(autouse=True)
def unchecked(request, monkeypatch):
    if "cross_check" not in request.node.name:
        monkeypatch.setattr("tacosim.runs.checks.FIRST_CHECK_GAMES", 0)


def scores(script, **options):
    return run(script, games=30, workers=1, **options).games.filter(regex="score|turns")


@pytest.mark.parametrize("name", COMPILED)
@pytest.mark.slow
def test_a_script_compiles_and_plays_pythons_games(write, name):
    with warnings.catch_warnings(action="error"):
        compiled = scores(write("bot.py", COMPILED[name]))
    with pytest.warns(tacosim.TacosimWarning, match="calls itself"):
        assert compiled.equals(scores(interpreted(write, COMPILED[name])))


@pytest.mark.filterwarnings("ignore::tacosim.TacosimWarning")
@pytest.mark.slow
def test_a_helper_in_a_dict_and_a_subset_are_read_as_python_reads_them(write):
    in_dict = HEADER + "HELP = {'s': meal_score}\n" + RATE + ENVIOUS.format(gap="HELP['s'](view, move.target)")
    assert scores(write("bot.py", in_dict)).equals(scores(write("tuple.py", COMPILED["a helper in a tuple"])))
    assert run(FAULTS / "subset.py", games=400, workers=1).table.wins[0] == 254


def test_a_number_too_large_for_the_view_is_not_wrapped_round(write, monkeypatch):
    monkeypatch.setattr("tacosim.jit.cache.save_note", lambda key, text: None)
    with (
        pytest.raises(tacosim.ScriptError, match="too large.*it will be interpreted"),
        warnings.catch_warnings(action="ignore"),
    ):
        run(write("bot.py", RATE + "view.hand[0] = 40_000\n    return view.hand[0] % 7 * move.card"))


@pytest.mark.parametrize("noise", ["0", "random.random()", "gauss(0, 1) + np.random.beta(2, 3)"])
@pytest.mark.slow
def test_the_cross_check_sees_a_part_of_the_view_that_is_wrongly_left_out(write, monkeypatch, noise):
    monkeypatch.setattr("tacosim.jit.cache.load_note", lambda key: None)
    monkeypatch.setattr("tacosim.jit.cache.save_note", lambda key, text: None)
    monkeypatch.setattr("tacosim.scripts.player._differences", differences := {})
    text = f"import random\nfrom random import gauss\n{HEADER}{RATE}return view.seats[1].score * move.card + {noise}"
    with warnings.catch_warnings(action="error"):
        scores(write("bot.py", text))
    assert list(differences.values()) == [""]
    differences.clear()
    monkeypatch.setattr(Player, "_unread", lambda self, game, thinking: -1 if self.entry else 0)
    with pytest.warns(tacosim.TacosimWarning, match="where in Python"):
        scores("bot.py")


def endless_script(write, salt):
    lines = "".join(f"    total += max(x * {n} for x in view.hand) + {salt}\n" for n in range(600))
    return write("bot.py", f"def rate(view, move):\n    total = 0\n{lines}    return total * move.card % 7")


@pytest.mark.slow
def test_a_script_that_compiles_too_slowly_is_interpreted_and_that_is_remembered(write, monkeypatch, capsys):
    run("random", games=1)
    monkeypatch.setattr("tacosim.limits.COMPILING_SECONDS", 1)
    for _ in range(2):
        capsys.readouterr()
        with pytest.warns(tacosim.TacosimWarning, match="has not compiled in"):
            assert run(endless_script(write, 1), games=1).games_played == 1
    assert "Compiling" not in capsys.readouterr().err
    monkeypatch.setattr("tacosim.limits.COMPILING_SECONDS", 20)
    with warnings.catch_warnings(action="error"):
        assert run(write("short.py", RATE + "return view.turn * move.card % 3"), games=1).games_played == 1


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.slow
def test_a_signal_stops_a_compilation(write, number, status):
    run("random", games=1)
    with start("run", "burrito", endless_script(write, 2), "random") as process:
        assert process.stderr.readline() == "Compiling bot.py.\n"
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        process.send_signal(number)
        assert process.communicate(timeout=15) == ("", "\nStopped.\n") and process.returncode == status
