"""Hypothesis writes small scripts. Compiled, with every shortcut, each must play as plain Python does on full views."""

import warnings

import pytest
from hypothesis import Phase, given, settings, strategies as st

import tacosim
from scripting.test_meaning import interpreted

HEADER = """
import math
import numpy as np
from tacosim.games.burrito import *
WORTH, LIKED, ORDER = {FOOD1: 1, FOOD3: 2.5}, {FOOD2, ORDER_ENVY, 9}, [3, 1, 2]
HELPERS, WEIGHTS = (meal_score, unseen), np.linspace(-1, 1, 13).astype(np.float32)

def by_default(view, seat, score=meal_score, scale=2):
    return score(view, seat) * scale

def each_score(view):
    for seat in opponents(view):
        yield seat.score + view.trash[seat.hand_size % 13]

def scaled_by(factor):
    return lambda view: unseen(view, 2) * factor

tripled = scaled_by(3)
"""
LEAVES = """move.card move.target%9 view.turn view.pile_size view.hand[2] gains[0] 3 0.5 view.events[0].card
    view.rules.traits[1].is_meal_card by_default(view,1) HELPERS[0](view,0) HELPERS[1](view,3) tripled(view)
    sum(each_score(view)) view.memory[0] view.pending_card view.flipped[1] view.seats[1].hand[0]""".split()
FORMS = (
    "({0} + {1})",
    "({0} * {1} % 17)",
    "({0} / 4)",
    "({0} if {1} > 2 else {2})",
    "({0} + 2 ** -(move.card % 4))",
    "abs({0} - {1})",
    "round({0} / 10, 1)",
    "math.sqrt(abs({0}))",
    "({0} + (move.action is PLAY))",
    "(1 * (move.card in (FOOD1, ACHE2, {0})))",
    "({0} + (move.card in LIKED) + max(LIKED) + len({{move.card, view.turn}}))",
    "WORTH.get(move.card, {0} * 1.0)",
    "sum(s.score > {0} for s in opponents(view))",
    "max((n * {0} * 1.0 for n in view.hand if n), default=0.5)",
    "sorted(range(5), key=lambda n: (n * {0}) % 2, reverse=True)[1]",
    "min(opponents(view), key=lambda s: (s.hand_size, {0})).score",
    "[n * {0} for n in reversed(ORDER)][1:][0]",
    "({0} + view.trash[2:9:2].sum() + view.hand[::-1][3])",
    "({0} + (view.hand * view.rules.deck * 9000)[2])",
    "np.clip(view.hand, 0.5, 1.5)[int(abs({0})) % 13]",
    "float(WEIGHTS[move.card % 13] * int({0}) + 0.1)",
    "np.maximum(np.cumsum(view.hand), {0})[4]",
)
STEPS = (
    "gains[move.card % 2] += {0}",
    "view.memory[0] = ({0}) % 5",
    "view.hand[2] += int({0}) % 2",
    "view.rules.traits[1].is_meal_card = {0} > 3 and view.rules.traits[1].is_meal_card",
    "def nearer(n):\n        return n + {0}\n    gains[0] = nearer(1) * 1.0",
)


def filled(forms, parts):
    return st.builds(lambda form, three: form.format(*three), st.sampled_from(forms), st.tuples(parts, parts, parts))


LEAF = st.sampled_from(LEAVES).map("(0 + {})".format)
NUMBER = filled(FORMS, filled(FORMS, LEAF))
ENDINGS = (
    "def rate(view, move):\n    return worth(view, move)",
    "def choose(view, moves):\n    return sorted(moves, key=lambda move: worth(view, move))[-1]",
)
SCRIPTS = st.builds(
    "{}\ndef worth(view, move):\n    gains = [0.0] * 2\n    {}\n    return ({} + {}) * move.card % 7\n\n{}\n".format,
    st.just(HEADER),
    filled(STEPS, filled(FORMS, LEAF)),
    NUMBER,
    NUMBER,
    st.sampled_from(ENDINGS),
)


@pytest.mark.parametrize("count", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_a_written_script_compiles_and_plays_pythons_games(write, monkeypatch, count):
    monkeypatch.setattr("tacosim.runs.checks.FIRST_CHECK_GAMES", 0)  # or it would hide what it catches

    @settings(max_examples=count, phases=[Phase.generate])
    @given(SCRIPTS)
    def agrees(text):
        options = {"players": 3, "games": 8, "seed": 1, "workers": 1}
        with warnings.catch_warnings(action="error"):
            compiled = tacosim.run("burrito", write("bot.py", text), **options).games
        with pytest.warns(tacosim.TacosimWarning, match="calls itself"):
            plain = tacosim.run("burrito", interpreted(write, text), **options).games
        assert compiled.filter(regex="score|turns").equals(plain.filter(regex="score|turns"))

    agrees()
