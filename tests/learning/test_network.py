"""`master`: its integers, its reproducibility, its files, and scripts that build on it."""

import io
import json
import pickle
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tacosim
from support import DATA, ROOT, VARIANTS, share_error, shell
from tacosim.engine.records import blank, record
from tacosim.games import GAMES, find_game
from tacosim.houserules.resolve import resolve_rules
from tacosim.jit.build import EntryPoint
from tacosim.jit.intrinsics import as_argument
from tacosim.jit.simd import WIDTH, dot
from tacosim.learn.players import SHIPPED, master_for

OLD_PLAYER = DATA / "player-1.npz"


def test_five_networks_are_trained_apart_for_every_variant_and_printed_table_and_fit_the_wheel():
    for name, variant in VARIANTS:
        game = find_game(name)
        rules = resolve_rules(game, variant)
        for players in game.printed_seats or game.seats:
            five = [master_for(game, rules, players, training) for training in range(1, 6)]
            assert all(each.is_trained_for(rules, players) for each in five)
            # Networks that began as one keep much of their first layer.
            likeness = np.corrcoef([each.weights.first.ravel() for each in five]) - np.eye(5)
            assert np.abs(likeness).max() < 0.1
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/*.npz")) < 9_200_000


@pytest.mark.parametrize(("rules", "players"), [("teams=2", 4), ("classic", 5), ("craftiest-crow", 6)])
def test_each_training_has_a_network_for_teams_and_for_larger_tables(rules, players):
    game = find_game("burrito")
    resolved = resolve_rules(game, rules)
    assert all(
        master_for(game, resolved, players, training).is_trained_for(resolved, players) for training in range(1, 6)
    )
    assert master_for(game, resolve_rules(game, "secret"), 6).rules[0]["meals"] == "secret"


def test_a_training_is_named_like_a_parameter_and_the_first_is_the_default():
    plain, first, second = (
        tacosim.run("tacocat", f"master{each}", "casual", games=40, seed=1)
        for each in ("", ":training=1", ":training=2")
    )
    assert plain.games.turns.equals(first.games.turns) and not plain.games.turns.equals(second.games.turns)
    assert "master:training=2" in second.command and second.table.strategy[0] == "master:training=2"


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        ("master:training=6", "whole number from 1 to 5"),
        ("master:training=1.5", "whole number from 1 to 5"),
        ("casual:training=2", "training"),
        (f"{OLD_PLAYER}:training=2", "takes no training"),
        (f"grandmaster:training=2,network={OLD_PLAYER}", "takes no training"),
        (f"casual:network={OLD_PLAYER}", "does not ask master"),
        ("grandmaster:network=3", "path of a saved player"),
        ("grandmaster:network=nowhere.npz", "Cannot read"),
    ],
)
def test_a_network_that_cannot_be_had_is_refused(strategy, cause):
    with pytest.raises(tacosim.InputError, match=cause):
        tacosim.run("tacocat", strategy, games=1)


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
    rules = {"cards.x": {"copies": 4, "points": 5}}
    result = tacosim.run("burrito", "master", "random", players=8, rules=rules, adapt=0, games=1000, seed=1)
    assert result.table.low[0] > 2 / 8 and "has not learnt" in repr(result) and "--adapt" in repr(result)
    assert dict(zip(result.table.strategy, result.table.unlearnt)) == {"master": True, "random": False}
    assert "has not learnt" not in repr(tacosim.run("burrito", "master", variant="secret", games=10))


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
    arrays = dict(np.load(SHIPPED / "1" / "burrito-2.npz"))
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
    "cut short": (lambda: (SHIPPED / "1" / "burrito-2.npz").read_bytes()[:-99], "is damaged"),
    "empty": (bytes, "is damaged"),
    "a pickle": (lambda: pickle.dumps(Trap()), "is damaged"),
    "a pickle within": (pickled_about, "is damaged"),
    "wrong shape": (lambda: edited(lambda about, arrays: arrays.update(first=arrays["first"][1:])), "is damaged"),
    "too many stages": (
        lambda: edited(lambda about, arrays: arrays.update(second=arrays["second"][[0] * 4])),
        "is damaged",
    ),
    "too many seats": (lambda: edited(lambda about, arrays: about.update(players=99)), "is damaged"),
    "newer": (lambda: edited(lambda about, arrays: about.update(format_version=99)), "has a newer format"),
    "oversized": (lambda: bytes(10_000_001), "is larger than the limit"),
    "oversized within": (bomb, "is larger than the limit"),
    "another game's": ((SHIPPED / "1" / "tacocat-2.npz").read_bytes, "is a player for tacocat"),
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
    mixed = np.random.default_rng(1).integers(1 - 2**15, 2**15, (200, WIDTH))
    for weights in (2**15 - 1, -(2**15), 700, *mixed):
        held["first"], held["second"] = 2**15 - 1, weights
        exact = (2**15 - 1) * sum(held["second"].tolist()) // 2**16
        assert entry.call(as_argument(held)) == dot(held["first"], held["second"]) == exact


@pytest.mark.parametrize("case", json.loads((DATA / "players.json").read_text()), ids=lambda case: case["player"])
@pytest.mark.slow
def test_a_saved_player_of_each_format_plays_the_games_that_it_played(case):
    """At its own table and at a strange one. The games of format 1 are those of the release that made it."""
    with warnings.catch_warnings(action="ignore"):
        games = tacosim.run(
            "burrito", ROOT / case["player"], players=case["players"], rules=case["rules"], games=20, seed=1
        ).games
    assert games.filter(like="score").values.tolist() == case["scores"]
