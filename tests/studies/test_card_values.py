"""Card values from every hand, checked against the wins of an arm in which the card is dealt first."""

import numpy as np
import pandas as pd
import pytest

import tacosim
from support import DATA, standard_error

GOLDEN_TACO = DATA / "faults" / "golden_taco.toml"


def forced_effects(result):
    """Each arm's wins for the first entrant, minus the ordinary arm's, with a standard error."""
    games = result.games
    winners = games.filter(like="strategy_").to_numpy()[np.arange(len(games)), games.winner_seat.to_numpy(int)]
    won = (winners == result._origin.plan.arms[0].lineup[0].label).reshape(games.arm.nunique(), -1).astype(float)
    changes = won[1:] - won[0]
    cards = list(dict.fromkeys(games.arm))[1:]
    return dict(zip(cards, zip(changes.mean(axis=1), changes.std(axis=1) / result.games_played**0.5)))


@pytest.mark.filterwarnings("ignore:extra_cards belongs")
@pytest.mark.parametrize(
    ("game", "lineup", "options"),
    [
        ("burrito", ["greedy", "casual", "casual"], {"rules": GOLDEN_TACO}),
        ("burrito", ["greedy", "casual"], {"rules": [GOLDEN_TACO, "extra_cards=[3]"]}),
        ("burrito", ["casual", "greedy"], {"rules": [GOLDEN_TACO, "extra_cards=[0,4]"], "fixed_seats": True}),
        ("tacocat", ["casual", "greedy"], {}),
    ],
)
@pytest.mark.slow
def test_the_effects_are_those_of_dealing_each_card_first(game, lineup, options):
    result = tacosim.value(game, lineup, card="all", games=4000, seed=1, **options)
    found, forced = result.table.set_index("card"), forced_effects(result)
    misses = [(found.effect[card] - effect) / error for card, (effect, error) in forced.items()]
    assert max(map(abs, misses)) < 3.5 and found.effect.max() > 4 * standard_error(found.iloc[0])


@pytest.mark.parametrize("game", ["burrito", "tacocat"])
def test_seats_that_play_alike_add_evidence_and_no_bias(game):
    """With other names, the same players play the same games, but only the first entrant's hands count."""
    players = 3 if game == "burrito" else 2
    twin = "casual:slips=0.2500001"
    alike, apart = (
        tacosim.value(game, "casual:slips=0.25", other, players=players, card="all", games=3000, seed=1)
        .table.set_index("card")
        .sort_index()
        for other in ("casual:slips=0.25", twin)
    )
    assert ((alike.effect - apart.effect).abs() < 3.5 * standard_error(apart)).all()
    assert (standard_error(alike) < 0.9 * standard_error(apart)).all()


@pytest.mark.slow
def test_the_intervals_cover_where_no_card_can_matter():
    """A huge head start settles the game, and entrants take that seat in turn."""
    options = {"rules": {"head_start": [900]}, "players": 3, "card": "all", "games": 150, "workers": 1}
    tables = [tacosim.value("burrito", "random", seed=seed, **options).table for seed in range(30)]
    covered = np.concatenate([(each.low <= 0) & (each.high >= 0) for each in tables])
    assert abs(covered.mean() - 0.95) < 3 * (0.95 * 0.05 / len(covered)) ** 0.5


def test_one_quantity_has_one_number():
    result = tacosim.value("burrito", "casual", players=3, detail="size", games=500, seed=1)
    assert result.tables["size"].set_index("players").effect[3] == result.table.effect[0]


@pytest.mark.slow
def test_pairs_finds_two_cards_that_win_together(write):
    """The entrant feeds itself only if it holds both a Crow and a Panda at its first decision."""
    write(
        "bot.py",
        """
        from tacosim.games.burrito import CRAFTY_CROW, PLAY, TRASH_PANDA

        def rate(view, move):
            if view.memory[0] == 0:
                view.memory[0] = 1 if view.hand[CRAFTY_CROW] and view.hand[TRASH_PANDA] else -1
            return view.memory[0] * (move.action == PLAY and move.card <= 2 and move.target == 0)
        """,
    )
    result = tacosim.value("burrito", "bot.py", "random", card="crafty_crow", detail="pairs", games=4000, seed=1)
    pairs = result.tables["pairs"]
    assert pairs.other[0] == "trash_panda" and pairs.significant[0] and pairs.low[0] > 0
    assert any("holding Crafty Crow gains" in sentence for sentence in result.findings)


@pytest.mark.slow
def test_the_pairs_intervals_cover_where_cards_cannot_matter():
    options = {"rules": {"head_start": [900]}, "players": 3, "card": "no_bueno", "detail": "pairs", "games": 1000}
    pairs = pd.concat(tacosim.value("burrito", "random", seed=seed, **options).tables["pairs"] for seed in range(15))
    covered = (pairs.low <= 0) & (pairs.high >= 0)
    assert len(pairs) == 15 * 11 and covered.mean() > 0.95 - 3 * (0.95 * 0.05 / len(pairs)) ** 0.5


def test_a_cards_uses_are_those_that_the_events_show():
    result = tacosim.value("burrito", "casual", "random", card="all", games=300, seed=1)
    uses = result.tables["uses"].set_index("card")
    assert list(uses[["played", "discarded", "held"]].sum(axis=1)) == pytest.approx([1] * 12)
    events = tacosim.events("burrito", "casual", "random", seed=1, game_ids=range(300))
    games = result.games.query("arm == 'ordinary'")
    own = events[events.seat.to_numpy() == (games.strategy_1 == "casual").to_numpy(int)[events.game_id]]
    for card in ("food1", "ache3", "order_envy"):
        counts = own[own.card == card].action.value_counts()
        assert uses.discarded[card] / uses.played[card] == pytest.approx(counts.get("discard", 0) / counts["play"])


@pytest.mark.slow
def test_value_says_when_to_play_the_boss_at_each_table_size():
    result = tacosim.value("burrito", "casual", players=3, detail="size", games=6000, seed=1)
    when = result.tables["when"].set_index(["players", "moment"])
    assert when.delta_low[4, "late"] > 0 and set(when.index.get_level_values("players")) == {2, 3, 4}
    assert any(each.startswith("At a table of 4, hold Hot Sauce Boss until late") for each in result.findings)


def test_every_card_is_measured_on_a_tenth_of_the_games_that_its_own_arm_would_take():
    result = tacosim.value("burrito", "casual", players=3, card="all", games=1500, seed=1, out="kept")
    unpaired_error = (2 * (1 / 3) * (2 / 3) / 1500) ** 0.5
    assert standard_error(result.table).max() < unpaired_error / 10**0.5
    assert tacosim.value("burrito", "casual", players=3, card="all", games=1500, seed=1).table.equals(result.table)
