"""The work that compiled scripts are spared changes none of their games."""

import warnings

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numba import types

from games.any_rules import positions
from scripting.test_meaning import HEADER, interpreted, run
from tacosim.engine.records import blank, record
from tacosim.games.burrito import points_change
from tacosim.games.burrito.codes import ALL_KINDS, KINDS
from tacosim.games.burrito.knowledge import observe
from tacosim.games.burrito.state import SCRIPT_VIEWS, VIEW, VIEW_PARTS
from tacosim.jit import passes
from tacosim.jit.bits import at_least, steps_either_way
from tacosim.jit.build import SCRIPT_OPTIONS, EntryPoint
from tacosim.jit.intrinsics import as_argument
from tacosim.runs.batches import BatchPlayer

# Long enough to be kept as a fact.
COSTLY = "def costly(view, number, scale=1):\n    total = view.memory[0] + number * scale\n" + "".join(
    f"    total += view.hand[{card}] * {card + 2} + view.trash[{card}] * view.turn\n" for card in range(12)
)
COSTLY += "    return total * 7 % 11\n"
RATE = "def rate(view, move):\n    "
SCRIPTS = {
    "a fact for each card": RATE + "return costly(view, move.card)",
    "numbers out of range": RATE + "return costly(view, (move.card - 4) * 6 + move.target)",
    "constants that differ": RATE + "return costly(view, move.card, 2) - costly(view, move.card, 3) * costly(view, 1)",
    "two numbers": RATE + "return costly(view, move.card, move.target)",
    "more facts than slots": RATE
    + "return "
    + " + ".join(f"costly(view, move.card, {scale})" for scale in range(passes.SLOTS + 2)),
    "memory changes": RATE + "view.memory[0] += 1\n    return costly(view, 0)",
    "memory changes by an alias": RATE + "memory = view.memory\n    memory += 1\n    return costly(view, 0)",
    "memory changes by a method": RATE + "view.memory.fill(move.card)\n    return costly(view, 0)",
    "memory changes in a helper": "def note(view):\n    view.memory[0] += 1\n"
    + RATE
    + "note(view)\n    return costly(view, 0)",
    "a random number": "from tacosim.toolkit import random_below\n"
    "def noisy(view):\n    return costly(view, 0) + random_below(view, 9)\n" + RATE + "return noisy(view)",
    "a random number beside a fact": "from tacosim.toolkit import random_float\n"
    + RATE
    + "return costly(view, move.card) + 9 * random_float(view)",
    "a choice": "def choose(view, moves):\n    return max(moves, key=lambda move: costly(view, move.card))",
    "only events": RATE + "return (view.events[0].card + view.event_count + move.card) % 5",
    "only known hands": RATE + "return (view.seats[1].hand[move.card % 13] + move.card) % 3",
}


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.slow
def test_a_compiled_script_plays_the_interpreters_games(write, name):
    text = HEADER + COSTLY + SCRIPTS[name]
    with warnings.catch_warnings(action="error"):
        compiled = run(write("bot.py", text), games=40).games
    with warnings.catch_warnings(action="ignore"):
        plain = run(interpreted(write, text), games=40).games
    assert compiled.filter(regex="score|turns").equals(plain.filter(regex="score|turns"))


@pytest.mark.parametrize(
    ("name", "keeps_facts"),
    [("a fact for each card", True), ("a random number beside a fact", True), ("memory changes", False)],
)
def test_facts_are_kept_only_for_a_script_that_changes_nothing(write, monkeypatch, name, keeps_facts):
    jobs, new_job = [], BatchPlayer._new_job
    monkeypatch.setattr(BatchPlayer, "_new_job", lambda *given: jobs.append(new_job(*given)) or jobs[-1])
    run(write("bot.py", HEADER + COSTLY + SCRIPTS[name]), games=5, workers=1)
    known = jobs[-1]["table"]["views"]["_facts"].view(np.int32)[:, : passes.SLOTS]
    assert known.any() == keeps_facts


@pytest.mark.parametrize(("kinds", "has_formulas"), [(KINDS, False), (ALL_KINDS, True)])
def test_a_script_for_the_printed_cards_compiles_no_formula(kinds, has_formulas):
    view = SCRIPT_VIEWS[kinds]
    entry = EntryPoint(lambda view: points_change(view, 0, 1, 1), (view,), None, options=SCRIPT_OPTIONS)
    assert ("_book" in entry.usage.fields) == has_formulas


@pytest.mark.parametrize("variant", ["classic", "secret+craftiest-crow"])
def test_a_part_of_a_view_is_the_same_when_it_alone_is_read(variant):
    for game in positions("burrito", variant=variant, seed=3):
        state, whole = game._session.state, blank(VIEW)
        observe(state, game.to_play, whole)
        for number, part in enumerate(VIEW_PARTS):
            view = blank(VIEW)
            view["_unread"] = ~(1 << number)
            observe(state, game.to_play, view)
            if part in ("traits", "_book"):
                assert view["rules"][part].tobytes() == whole["rules"][part].tobytes()
            elif part == "rules":
                assert view["rules"]["deck"].tolist() == whole["rules"]["deck"].tolist()
            else:
                assert view[part].tobytes() == whole[part].tobytes(), part


@pytest.mark.parametrize(("kind", "length"), [("i2", 13), ("i2", 21), ("i2", 37), ("i4", 8), ("i8", 8)])
def test_at_least_compiles_to_what_it_means(kind, length):
    layout = record(numbers=(kind, length), after=(kind, 8))
    entry = EntryPoint(lambda held, least: at_least(held.numbers, least), (layout, types.int64), None)

    @given(st.lists(st.integers(-3, 3), min_size=length, max_size=length), st.integers(-3, 3))
    def agrees(numbers, least):
        held = blank(layout)
        held["numbers"], held["after"] = numbers, 9
        assert entry.call(as_argument(held), least) == sum(1 << n for n in range(length) if numbers[n] >= least)

    agrees()


def test_steps_are_reached_by_values_far_beyond_a_byte():
    steps = (1, 5, 126)
    entry = EntryPoint(lambda value: steps_either_way(value, steps), (types.int64,), None)
    for value in (*range(-300, 300), 10**12, -(10**12)):
        reached = [*(value >= step for step in steps), *(-value >= step for step in steps)]
        assert entry.call(value) == sum(bit << place for place, bit in enumerate(reached))
