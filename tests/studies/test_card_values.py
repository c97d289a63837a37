"""Card values from every hand, checked against the wins of an arm in which the card is dealt first."""

import copy
import io
import re

import numpy as np
import pandas as pd
import pytest

import tacosim
from support import DATA, standard_error
from tacosim.games.burrito import FOOD2, HOT_SAUCE_BOSS
from tacosim.runs.request import Request
from tacosim.studies.driver import carry_out, plan_of
from tacosim.studies.run import Run

BOSS = "hot_sauce_boss"
GOLDEN_TACO = DATA / "faults" / "golden_taco.toml"


def forced_effects(game, lineup, cards, options, games=4000):
    """What forcing each card into the first entrant's hand does to its wins, with a standard error."""

    def won(card):
        request = Request(game, {"seed": 2, "games": games, **options})
        entrants = request.strategies(lineup)
        arm = request.arm("forced", entrants, request.table_size(entrants), card=card)
        return (
            carry_out(request, plan_of(request, Run(), [arm])).seats.query("strategy == @lineup[0]").won.to_numpy(float)
        )

    ordinary = won(None)
    changes = {card: won(card) - ordinary for card in cards}
    return {card: (each.mean(), each.std() / games**0.5) for card, each in changes.items()}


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
    result = tacosim.value(game, lineup, card="all", games=30_000, seed=1, **options)
    found = result.table.set_index("card")
    forced = forced_effects(game, lineup, found.index, options)
    misses = [
        (found.effect[card] - effect) / np.hypot(error, standard_error(found.loc[card]))
        for card, (effect, error) in forced.items()
    ]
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
    result = tacosim.value("burrito", "bot.py", "random", card="crafty_crow", detail="pairs", games=12_000, seed=1)
    pairs = result.tables["pairs"]
    assert pairs.other[0] == "trash_panda" and pairs.significant[0] and pairs.low[0] > 0
    assert any("holding it gains" in sentence and "with Trash Panda" in sentence for sentence in result.findings)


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
    when = result.tables["when"].set_index(["players", "pile"])
    assert when.delta_low[4, 0] > 0 and set(when.index.get_level_values("players")) == {2, 3, 4}
    assert re.search(r"at a table of 4, (holding it gains|it is best served)", " ".join(result.findings))


def test_the_stored_rows_are_the_games_behind_the_table():
    result = tacosim.value("burrito", "casual", players=3, card="all", games=300, seed=1)
    events, seats = tacosim.events(result), result.seats.set_index(["game_id", "seat"])
    dealt = events[events.action == "deal"].astype({"seat": int}).join(seats.won, on=["game_id", "seat"])
    rates = dealt.groupby("card", observed=True).won.mean()
    worth = result.table.set_index("card").worth
    assert set(result.games.arm) == {"ordinary"}
    assert list(worth) == pytest.approx(list(rates[worth.index] - rates["food2"]), abs=0.004)


def test_the_screen_the_plot_and_the_csv_give_one_worth_and_one_verdict(cli):
    command = ["value", "burrito", "--card", "all", "--players", 3, "--games", 4000, "--seed", 1]
    screen, table = cli(*command)[1], pd.read_csv(io.StringIO(cli(*command, "--format", "csv")[1]))
    figure = tacosim.value("burrito", card="all", players=3, games=4000, seed=1).plot()
    drawn = {round(float(x), 2) for line in figure.axes[0].lines for x in np.ravel(line.get_xdata())}
    marks = {"matters": "*", "not settled": "?", "too small to matter": ""}
    for card, title in (("hot_sauce_boss", "Hot Sauce Boss"), ("no_bueno", "No Bueno"), ("ache1", "Tummy Ache -1")):
        cells = re.findall(r"(\S+) ±[\d.]+([*?]?)", next(x for x in screen.splitlines() if x.startswith(f"{title}  ")))
        for (number, mark), row in zip(cells, table[table.card == card].itertuples(), strict=False):
            assert float(number) == pytest.approx(100 * row.worth, abs=0.051) and mark == marks[row.finding]
            assert round(100 * row.worth, 2) in drawn or round(row.worth, 2) in drawn
        assert len(cells) == 4


@pytest.mark.slow
def test_the_worth_of_a_draw_is_that_of_forcing_it():
    """At each of the last four draws, a game goes on twice: with a Boss on top of the pile, and with a Food +2."""
    # Without these cards, every decision is a turn, and the next seat's draw follows it.
    rules = {f"deck.{key}": 0 for key in ("food_fight", "no_bueno", "health_inspector", "trash_panda", "crafty_crow")}
    rules |= {"deck.hot_sauce_boss": 6}

    def drawer_wins(game, move, card):
        game, drawer = copy.deepcopy(game), (game.to_play + 1) % 3
        state = game._session.state
        pile = state["pile"][: state["pile_size"]]
        place = list(pile).index(card)
        pile[place], pile[-1], state["stacked"] = pile[-1], card, 1
        game.apply(move)
        while not game.over:
            game.apply(game.ask("greedy"))
        return game.winner_seat == drawer

    gains, weights = np.zeros((2, 3000))
    for game_id in range(len(gains)):
        game = tacosim.new_game("burrito", players=3, rules=rules, seed=2, game_id=game_id)
        while pile := list(game._session.state["pile"][: game.view().pile_size]):
            move = game.ask("greedy")
            if len(pile) <= 4 and {HOT_SAUCE_BOSS, FOOD2} <= set(pile):
                chance = pile.count(HOT_SAUCE_BOSS) / len(pile)
                gains[game_id] += chance * (drawer_wins(game, move, HOT_SAUCE_BOSS) - drawer_wins(game, move, FOOD2))
                weights[game_id] += chance
            game.apply(move)
    forced = gains.sum() / weights.sum()
    error = (gains - forced * weights).std() * len(gains) ** 0.5 / weights.sum()
    result = tacosim.value("burrito", "greedy", players=3, rules=rules, card=[BOSS, "food3"], games=100_000, seed=1)
    found = result.tables["moments"].set_index(["card", "pile_low"]).loc[BOSS, 0]
    assert abs(found.worth - forced) < 3 * np.hypot(error, standard_error(found)) < forced


@pytest.mark.slow
def test_the_intervals_of_draws_cover():
    def moments(games, seed):
        result = tacosim.value("burrito", "random", players=3, card="all", games=games, seed=seed)
        return result.tables["moments"].query("card != 'food2'").set_index(["card", "pile_low"])

    truth = moments(1_000_000, 1000).worth
    tables = [moments(3000, seed).reindex(truth.index) for seed in range(20)]
    covered = np.concatenate([(each.low <= truth) & (truth <= each.high) for each in tables])
    assert 0.92 < covered.mean() < 0.98


def test_a_new_card_that_is_harmless_when_dealt_but_decides_late_gets_a_flag(write):
    write(
        "late.toml",
        '[cards.buzzer]\ncopies = 4\nwhen_drawn = ["if count(cards in the pile) < 4: swap meals with overall leader"]',
    )
    options = {"strategy": "casual", "players": 3, "games": 6000, "seed": 1}
    for result in (
        tacosim.value("burrito", card="buzzer", rules="late.toml", **options),
        tacosim.compare("burrito", "classic", "late.toml", skill=False, **options),
    ):
        flags = result.tables["flags"]
        assert list(flags[flags.flag.isin(["late_card", "dominant_card"])].flag) == ["late_card"]
        assert "Buzzer decides games late" in result.findings[0]
