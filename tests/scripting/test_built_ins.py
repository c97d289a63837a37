"""The shipped strategies, the playouts that scripts can call, and the tuner."""

import pytest

import tacosim
from support import PIG, ROOT, share_error
from tacosim.games import GAMES, find_game
from tacosim.runs.checks import CrossCheck

SHIPPED = sorted(
    path for path in (ROOT / "strategies").glob("*/*.py") if path.stem[0] != "_" or path.stem == "_starter"
)
CHEAPER = {"search": ":playouts=20", "grandmaster": ":effort=0.05"}


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}-{path.stem}")
@pytest.mark.slow
def test_every_shipped_script_passes_check_and_agrees_with_its_interpreted_form(path, monkeypatch):
    compared, play = [], CrossCheck.play

    def counting(self, *arguments):
        verdict = play(self, *arguments)
        compared.append(self.compared)
        return verdict

    monkeypatch.setattr(CrossCheck, "play", counting)
    monkeypatch.setattr("tacosim.studies.check.SECONDS_PER_TRY", 0.05)
    monkeypatch.setattr("tacosim.training.jobs.DECISIONS", 4000)
    name = str(path) if path.stem == "_starter" else path.stem + CHEAPER.get(path.stem, "")
    game = {"common": None, "kit": PIG}.get(path.parent.name, path.parent.name)
    tries = tacosim.check(name, game=game, games=30).table
    assert tries.fault.isna().all() and tries.compiled.all() and (tries.games > 0).all()
    assert len(compared) >= len(tries) and min(compared) > 0


@pytest.mark.parametrize(
    ("game", "strategy", "field", "measured"),
    [
        ("burrito", "greedy", "random", 0.815),
        ("burrito", "expert", "random", 0.841),
        ("burrito", "expert", "greedy", 0.757),
        ("tacocat", "greedy", "random", 0.989),
        ("tacocat", "expert", "random", 0.999),
        ("tacocat", "expert", "greedy", 0.883),
    ],
)
@pytest.mark.slow
def test_strength(game, strategy, field, measured):
    players = find_game(game).usual_seats
    rate = tacosim.run(game, strategy, field, players=players, games=10_000, seed=1).table.win_rate[0]
    assert abs(rate - measured) < 4 * share_error(measured, 10_000)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_guided_clearly_beats_casual_and_greedy_at_every_printed_table(name):
    for players in find_game(name).printed_seats or [2]:
        for field in ("casual", "greedy"):
            assert (
                tacosim.run(name, "guided", field, players=players, games=2000, seed=1).table.low[0]
                > 1 / players + 0.15
            )


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_the_roster_plays_every_variant_sensibly(name):
    game = find_game(name)
    for variant in game.variants:
        options = {"variant": variant, "players": 2, "games": 2000, "seed": 1}
        assert tacosim.tournament(name, game.roster, against="random", **options).table.low.min() > 0.8
        assert tacosim.run(name, "expert", "greedy", **options).table.low[0] > 0.5


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_search_improves_on_the_strategy_that_it_plays_out(game, write):
    write("bot.py", "from tacosim.strategies.common.search import choose\nPLAYOUT = 'greedy'\n")
    table = tacosim.run(game, "bot.py:playouts=150", "greedy", games=250, seed=1).table
    assert table.win_rate[0] > 0.5 + 2.5 * share_error(0.5, 250)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_search_is_reproducible(game):
    one, two = (tacosim.run(game, "search:playouts=30", "expert", games=30, seed=1, workers=n).games for n in (1, 2))
    assert one.equals(two)


@pytest.mark.slow
def test_a_script_can_look_into_sampled_worlds(write):
    script = """
        from tacosim.games.burrito import KINDS, unseen
        from tacosim.toolkit import playout, sample_world, world_hand

        def choose(view, moves):
            world, held = sample_world(view), 0
            for card in range(KINDS):
                copies = world_hand(view, world, 1, card)
                assert 0 <= copies - view.seats[1].hand[card] <= unseen(view, card)
                held += copies
            assert held == view.seats[1].hand_size
            assert playout(view, world, moves[0]) == playout(view, world, moves[0])
            return moves[0]
    """
    assert tacosim.run("burrito", write("bot.py", script), "greedy", games=50, seed=1).games_played == 50


PLANTED = """
    from tacosim.strategies.burrito import greedy
    from tacosim.toolkit import random_float

    PARAMS = {"x": 0.1, "n": 1}
    RANGES = {"x": (0, 1), "n": (0, 8)}

    def rate(view, move):
        miss = abs(view.params.x - 0.7) + abs(view.params.n - 5) / 8
        return greedy.rate(view, move) + 25 * miss * random_float(view)
"""


@pytest.mark.slow
def test_the_tuner_recovers_a_planted_optimum_without_recompiling(write, capsys):
    options = {"against": "greedy", "players": 2, "games": 4000, "trial_games": 1000, "seed": 1, "out": "tuned"}
    result = tacosim.tune(write("bot.py", PLANTED), only=["x", "n"], generations=20, **options)
    tuned = result.tables["params"].set_index("param").tuned
    assert abs(tuned.x - 0.7) < 0.08 and tuned.n == 5
    assert result.table.delta_low[1] > 0.2
    assert capsys.readouterr().err.count("Compiling bot.py") <= 1
    typed = result.findings[-1].removeprefix("Use: ")
    assert tacosim.run("burrito", typed, "greedy", games=4000, seed=1).table.wins[0] == result.table.wins[1]
    assert tacosim.tune("bot.py", only=["x", "n"], generations=20, **options).table.equals(result.table)


def test_the_tuner_says_when_it_gains_nothing(write):
    write("bot.py", "PARAMS = {'idle': 1.0}\ndef rate(view, move):\n    return 0")
    result = tacosim.tune("bot.py", game="tacocat", against="random", generations=2, games=500, seed=1)
    assert "no clear gain" in result.findings[0]
