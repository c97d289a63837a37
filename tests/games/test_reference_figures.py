"""Random play against the figures of an independent implementation."""

import json
import math
import tomllib

import pytest

import tacosim
from support import DATA, FIESTA

CASES = json.loads((DATA / "random_play_figures.json").read_text())
CASES |= json.loads((DATA / "house_rule_figures.json").read_text())
for name, case in json.loads((DATA / "card_figures.json").read_text()).items():
    copies = {f"deck.{card}": case["copies"].get(card, 0) for card in tomllib.loads(FIESTA.read_text())["cards"]}
    CASES[name] = case | {"game": "burrito", "settings": [FIESTA, copies, case["settings"]]}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.slow
def test_random_play_agrees(case):
    games = tacosim.run(
        case["game"], "random", players=case["players"], rules=case["settings"], games="200k", seed=1
    ).games
    scores = games.filter(regex=r"^score_\d")
    games = games.assign(
        top_score=scores.max(axis=1), mean_score=scores.mean(axis=1), seat0_wins=games.winner_seat == 0
    )
    for name, figure in case["figures"].items():
        ours = games[name].astype(float)
        assert abs(ours.mean() - figure["mean"]) < 4 * math.hypot(ours.sem(), figure["se"]), name
