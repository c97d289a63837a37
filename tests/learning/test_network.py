"""`master`: its integers, its reproducibility, its files, and scripts that build on it."""

import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tacosim
from support import DATA, VARIANTS, share_error, shell
from tacosim.compiler.intrinsics import as_argument
from tacosim.compiler.routines import EntryPoint, routine
from tacosim.compiler.vectors import WIDTH, dot
from tacosim.engine.records import blank, record
from tacosim.games import GAMES, find_game
from tacosim.houserules.resolve import resolve_rules
from tacosim.learning.players import SHIPPED, SavedPlayer, master_for, read_player
from tacosim.learning.weights import VALUES, as_floats
from tacosim.runs.request import Request
from tacosim.training import ppo
from tacosim.training.courses import as_strategy
from tacosim.training.practice import Practice

PLAYERS = sorted(SHIPPED.glob("*.npz"))


@pytest.mark.parametrize("path", PLAYERS, ids=lambda path: path.stem)
@pytest.mark.slow
def test_the_integer_network_gives_the_trained_ones_chances(path):
    player = read_player(None, path)
    request = Request(player.game.name, {"seed": 1, "workers": 1})
    learner = as_strategy(
        request, SavedPlayer(player.game, player.encoding, player.weights, player.players, player.rules, 0), "learner"
    )
    plan = request.plan("train", [request.arm("0", [learner], player.players, player.rules[0])])
    decisions, _ = Practice(plan, request.scripts, request.pace).play(player.weights, 0, 40)
    weights = as_floats(player.weights)

    def bits(name, count):
        return np.unpackbits(decisions[name].view(np.uint8), axis=1, count=count, bitorder="little")

    logits = np.asarray(ppo.forward(weights, bits("inputs", len(weights.first)).astype(np.float32)))[:, VALUES:]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=float) * bits("legal", logits.shape[1])
    chances = odds[np.arange(len(odds)), decisions["action"]] / odds.sum(axis=1)
    errors = np.abs(chances - decisions["chance"])  # from rounding to 16 bits
    assert len(errors) > 1000 and errors.mean() < 0.003 and errors.max() < 0.06
    assert np.mean(chances < 0.9) > 0.05, "It mixes its moves."


def test_it_is_trained_for_every_variant_and_printed_table_and_fits_the_wheel():
    for name, variant in VARIANTS:
        game = find_game(name)
        rules = resolve_rules(game, variant)
        assert all(master_for(game, rules, players).is_trained_for(rules, players) for players in game.printed_seats)
    assert sum(path.stat().st_size for path in PLAYERS) < 5_000_000


@pytest.mark.parametrize(
    ("game", "players", "least"),
    [("burrito", 2, 0.82), ("burrito", 3, 0.53), ("burrito", 4, 0.38), ("tacocat", 2, 0.65)],
)
@pytest.mark.slow
def test_it_beats_expert(game, players, least):
    rate = tacosim.run(game, "master", "expert", players=players, games=4000, seed=1).table.win_rate[0]
    assert rate > least - 3 * share_error(least, 4000)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_its_games_are_the_same_on_any_workers_interpreted_and_on_any_processor(game):
    one, three = (tacosim.run(game, "master", games=200, seed=1, workers=workers).games for workers in (1, 3))
    assert one.equals(three)
    command = ("replay", game, "master", "--seed", 1, "--explain")
    here = tacosim.replay(game, "master", seed=1, explain=True).text
    assert "%  " in here and shell(*command, env={"NUMBA_DISABLE_JIT": "1"}).stdout == here
    if game == "tacocat":  # both games run the same vector code, and this one compiles sooner
        assert shell(*command, env={"NUMBA_CPU_NAME": "generic"}).stdout == here


def test_under_other_rules_it_plays_sensibly_and_says_that_it_was_not_trained():
    result = tacosim.run(
        "burrito", "master", "random", players=8, rules={"cards.x": {"copies": 4, "points": 5}}, games=1000, seed=1
    )
    assert result.table.low[0] > 2 / 8 and "was not trained" in repr(result) and "--adapt" in repr(result)
    assert "was not trained" not in repr(tacosim.run("burrito", "master", variant="secret", games=10))


@pytest.mark.slow
def test_a_script_builds_on_it(write):
    script = """
        from tacosim.toolkit import master_chance, master_win_chance, playout, sample_world

        PLAYOUT = "master"

        def choose(view, moves):
            assert abs(sum(master_chance(view, move) for move in moves) - 1) < 1e-9
            view.memory[0] += playout(view, sample_world(view), moves[0]) - master_win_chance(view)
            assert 0 <= master_win_chance(view) <= 1
            return max(moves, key=lambda move: master_chance(view, move))
    """
    result = tacosim.run("burrito", write("bot.py", script), "greedy", games=150, seed=1)
    assert result.table.low[0] > 0.65


def edited(change):
    arrays = dict(np.load(SHIPPED / "burrito-2.npz"))
    about = json.loads(arrays["about"].item())
    change(about, arrays)
    file = io.BytesIO()
    np.savez_compressed(file, **arrays | {"about": np.array(json.dumps(about))})
    return file.getvalue()


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def pickled_about():
    file = io.BytesIO()
    np.savez(file, about=np.array([Trap()], object))
    return file.getvalue()


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("first.npy", bytes(20_000_000))
    return file.getvalue()


BAD_FILES = {
    "cut short": (lambda: (SHIPPED / "burrito-2.npz").read_bytes()[:-99], "is damaged"),
    "empty": (bytes, "is damaged"),
    "a pickle": (lambda: pickle.dumps(Trap()), "is damaged"),
    "a pickle within": (pickled_about, "is damaged"),
    "wrong shape": (lambda: edited(lambda about, arrays: arrays.update(first=arrays["first"][1:])), "is damaged"),
    "too many seats": (lambda: edited(lambda about, arrays: about.update(players=99)), "is damaged"),
    "newer": (lambda: edited(lambda about, arrays: about.update(format_version=99)), "has a newer format"),
    "oversized": (lambda: bytes(10_000_001), "is larger than the limit"),
    "oversized within": (bomb, "is larger than the limit"),
    "another game's": ((SHIPPED / "tacocat-2.npz").read_bytes, "is a player for tacocat"),
}


@pytest.mark.parametrize(("content", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_refused_by_name_and_runs_no_code(content, cause):
    Path("ours.npz").write_bytes(content())
    with pytest.raises(tacosim.InputError, match=f"ours.npz {cause}"):
        tacosim.run("burrito", "ours.npz", games=1)
    assert not Path("ran").exists()


def test_a_saved_player_is_stored_with_its_result_and_warns_at_another_table():
    Path("ours.npz").write_bytes((DATA / "player-1.npz").read_bytes())
    whole = tacosim.run("tacocat", "ours.npz", "random", games=60, seed=1)
    tacosim.run("tacocat", "ours.npz", "random", games=30, seed=1, out="kept")
    with pytest.warns(tacosim.TacosimWarning, match="ours.npz was trained for 2 players and classic rules"):
        tacosim.run("tacocat", "ours.npz", variant="no-tiles", games=1)
    Path("ours.npz").unlink()
    assert tacosim.resume("kept", games=60).games.equals(whole.games) and whole.table.strategy[0] == "ours.npz"


def test_a_logit_cannot_wrap_round():
    layout = record(first=("i2", WIDTH), second=("i2", WIDTH))
    entry, held = EntryPoint(lambda rows: dot(rows.first, rows.second), (layout,), None), blank(layout)
    for weight in (2**15 - 1, -(2**15), 700):
        held["first"], held["second"] = 2**15 - 1, weight
        assert entry.call(as_argument(held)) == dot(held["first"], held["second"]) == WIDTH * (2**15 - 1) * weight


def test_a_saved_player_plays_with_its_own_encoding(monkeypatch):
    """The next encoding is made up here: it numbers the moves otherwise."""
    path = DATA / "player-1.npz"
    game = read_player(None, path).game
    before = tacosim.run(game.name, path, "casual", games=40, seed=1).games
    newer = replace(game.encoding, version=2, action_of=routine(lambda move, kinds: 0))
    monkeypatch.setitem(vars(game), "older_encodings", [game.encoding])
    monkeypatch.setitem(vars(game), "encoding", newer)
    assert tacosim.run(game.name, path, "casual", games=40, seed=1).games.equals(before)
    monkeypatch.setitem(vars(game), "older_encodings", [])
    with pytest.raises(tacosim.InputError, match="no release had an encoding 1"):
        read_player(game, path)
