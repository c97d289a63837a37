"""A card does what its text says: however it is spelt, in whatever order, and as its English tells."""

import collections
import itertools
import random
import re
import tomllib

import pytest

import tacosim
from games.test_burrito_rules import SPARE, meal, table
from games.test_house_rules import action, card, hand, turns
from support import DATA, FIESTA, make, share_error

CARDS = DATA / "faults" / "cards"
SPELLINGS = {
    "draw {n}": "move {n} cards from the pile to their hand",
    "again": "take the next turn",
    "skip": "{other}: miss 1 turn",
    "steal {n}": "move {n} random cards from {other}'s hand to my hand",
    "drop {n}": "trash {n} random cards from {other}'s hand",
    "burden {n}": "move {n} cards from the pile to {other}'s hand",
    "peek": "look at {other}'s hand",
    "spoil": "trash 1 chosen card from {other}'s meal",
}
TRIGGERS = {
    "victim": lambda steps: {"effects": steps},
    "owner": lambda steps: {"points": 1, "when_served": steps},
    "attacker": lambda steps: {"before": "crafty_crow", "reaction": steps},
}


def games_with(rules, lineup=("random",), games=30):
    rows = tacosim.run("burrito", lineup, rules=rules, players=3, games=games, seed=1, adapt=0).games
    return rows.filter(regex="^(score|turns|winner)").to_csv()


def english(rules):
    return " ".join(re.search(r"((?:^# .*\n)+)\[cards\.new\]", tacosim.rules("burrito", rules=rules), re.M)[1].split())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("short", SPELLINGS)
@pytest.mark.slow
def test_a_short_form_plays_as_its_full_form(short, seed):
    chance, other = random.Random(f"{short} {seed}"), list(TRIGGERS)[seed]
    words, beside = {"n": chance.randint(1, 3), "other": other}, chance.choice([[], ["draw 1"], ["reverse"]])
    first, second = (card(**TRIGGERS[other]([text.format(**words), *beside])) for text in (short, SPELLINGS[short]))
    assert games_with(first, ["casual", "expert", "master"]) == games_with(second, ["casual", "expert", "master"])
    assert english(first) == english(second)


def arrangements(chance):
    """The same few words, grouped in every way that the language allows."""
    a, b, c = chance.sample(["draw 1", "miss 1 turn", "reverse", "trash 1 random card from their hand", "again"], 3)
    p, q = chance.sample(["count(ache) > 0", "count(food) > 1", "roll(2) == 1", "count(cards in the pile) > 15"], 2)
    x, y, z = chance.sample(["count(food)", "count(ache)", "players", "2"], 3)
    who = chance.choice(["each opponent", "next player", "everyone"])
    steps = [
        *([f"{start}{a}; {b}"] for start in (f"if {p}: ", f"{who}: ", f"choose: {c} | ", f"if {p}: {c} else: ")),
        *([f"{start}{a}", b] for start in (f"if {p}: ", f"{who}: ", f"choose: {c} | ", f"if {p}: {c} else: ")),
        [f"if {p}: {a}", f"if {q}: {b}"],
        [f"if {p}: {a}; if {q}: {b}"],
        [f"if {p}: {a} else: if {q}: {b}"],
        [f"{who}: if {p}: {a}"],
        [f"if {p}: {who}: {a}"],
        *([f"if {test}: {a}"] for test in (f"not {p} and {q}", f"not ({p} and {q})", f"{p} or {q} and {x} > 2")),
        [f"if ({p} or {q}) and {x} > 2: {a}"],
        [f"if 2 <= roll(4) <= 3: {a}"],
        [f"if 2 <= roll(4) and roll(4) <= 3: {a}"],
    ]
    yield from (card(effects=each) for each in steps)
    for first, second in itertools.product("+-*/", repeat=2):
        yield card(worth=f"({x} {first} {y}) {second} {z}")
        yield card(worth=f"{x} {first} ({y} {second} {z})")
    yield from (card(worth=text) for text in (f"{x} + {y} if {z} > 2 else 0", f"{x} + ({y} if {z} > 2 else 0)"))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_cards_that_act_differently_read_differently(seed):
    by_english = collections.defaultdict(list)
    for rules in arrangements(random.Random(seed)):
        try:
            by_english[english(rules)].append(rules)
        except tacosim.InputError:
            continue
    assert sum(map(len, by_english.values())) > 45
    for text, alike in by_english.items():
        assert len(alike) == 1 or len({games_with(rules, games=100) for rules in alike}) == 1, (text, alike)


def test_reverse_keeps_a_promised_turn():
    game = table(["baton"], SPARE, SPARE, SPARE, rules=CARDS / "baton.toml")
    assert turns(make(game, "play Baton on seat 1"))[:2] == [0, 1]


def test_a_copy_that_has_left_the_meal_does_not_act():
    game = table(SPARE, SPARE, meals=[["cracker"] * 2, []], rules=CARDS / "cracker.toml")
    assert meal(game, 0) == [] and len(hand(game, 0)) == len(SPARE) + 2  # the turn's own card, and one more


def test_the_order_of_a_files_tables_changes_no_game():
    cards = tomllib.loads((CARDS / "order.toml").read_text())["cards"]
    assert games_with({"cards": cards}) == games_with({"cards": dict(reversed(cards.items()))})


def test_the_leader_and_each_opponent_are_never_my_partner():
    meals = [[], ["food1"], ["food3", "food3"], []]
    game = make(table(["raid"], SPARE, SPARE, SPARE, meals=meals, rules=CARDS / "raid.toml"), "play Raid")
    assert (len(meal(game, 1)), len(meal(game, 2))) == (0, 2)


def test_fiestas_jalapeno_still_reaches_every_other_player():
    assert "each other player" in str(tomllib.loads(FIESTA.read_text(encoding="utf-8"))["cards"]["jalapeno"])


def test_a_formula_is_not_cut_short_on_its_way():
    game = table(SPARE, SPARE, meals=[["feast", "feast", "tip"], []], rules=CARDS / "percent.toml")
    assert game.view().seats[0].score == 60 + 30


def test_a_chain_of_comparisons_rolls_once():
    events = tacosim.events("burrito", "random", rules=CARDS / "dice.toml", players=2, seed=1, game_ids=range(600))
    played = ((events.action == "play") & (events.card == "dice")).sum()
    played -= ((events.action == "cancelled") & (events.card == "dice")).sum()
    assert abs((events.action == "skip").sum() / played - 1 / 6) < 4 * share_error(1 / 6, played)


def test_a_formula_may_run_over_several_lines():
    game = table(SPARE, SPARE, meals=[["x", "x"], []], rules=CARDS / "two_lines.toml")
    assert game.view().seats[0].score == 6


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (CARDS / "nested_else.toml", "else"),
        (CARDS / "noop.toml", "cards.bribe"),
        (card(worth="(0 < " * 25 + "1" + " < 3)" * 25), "limit"),
        ({"cards": {"new": {"copies": 1, "points": 1, "numbers": {f"n{n}": n for n in range(90_000)}}}}, "limit"),
    ],
    ids=["else", "never acts", "nesting", "numbers"],
)
def test_an_ambiguous_idle_or_huge_card_is_refused(rules, cause):
    with pytest.raises(tacosim.InputError, match=cause):
        tacosim.rules("burrito", rules=rules)


def test_a_step_that_cannot_act_under_these_rules_is_named():
    assert "can never act" in english(action("each partner: draw 2")).replace("# ", "")
    assert "never" not in english(action("each partner: draw 2", teams=2))
