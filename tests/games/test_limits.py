"""`master` learns and plays at every corner of the stated limits."""

import itertools

import pytest

import tacosim
from support import FIESTA
from tacosim import limits

MOST_KINDS = {"cards": {f"new{number}": {"copies": 1, "points": number - 8} for number in range(24)}}
MOST_CARDS = {"deck.food1": limits.CARDS - 120, "hand_size": 10}
HOUSES = {"classic": [], "fiesta": [FIESTA], "kinds": [MOST_KINDS], "all": [MOST_KINDS, MOST_CARDS]}
TABLES = [(2, 0), (limits.SEATS, 0), (limits.SEATS, 2), (limits.SEATS, 4)]
CORNERS = [
    (house, *table, meals)
    for house, table, meals in itertools.product(HOUSES, TABLES, ("open", "super-secret"))
    if (house, meals) != ("fiesta", "super-secret")  # its cards need open meals
]


@pytest.mark.parametrize(("house", "players", "teams", "meals"), CORNERS)
@pytest.mark.slow
def test_taco_vs_burrito(house, players, teams, meals):
    rules = [*HOUSES[house], {"teams": teams, "meals": meals}]
    result = tacosim.run("burrito", "master", rules=rules, players=players, games=8, seed=1)
    assert result.games.winner_seat.notna().all() and "unlearnt" not in result.table


@pytest.mark.parametrize("board", [[2, 2, 2], [12] * 3, [12] * 15], ids=len)
@pytest.mark.parametrize("copies", [4, 16])
@pytest.mark.slow
def test_tacocat(board, copies):
    result = tacosim.run("tacocat", "master", rules={"board": board, "deck": [copies] * 12}, games=8, seed=1)
    assert result.games.winner_seat.notna().all() and "unlearnt" not in result.table
