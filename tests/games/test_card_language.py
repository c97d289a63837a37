"""The parts of the language of cards that Fiesta does not use, its words for them, and its refusals."""

import random
import re
import tomllib

import pytest

import tacosim
from games.any_cards import new_cards
from games.test_burrito_rules import CROW, ENVY, INSPECTOR, SPARE, meal, table
from games.test_house_rules import NEW, action, card, hand, turns
from support import FIESTA, ROOT, make, open_moves, share_error
from tacosim.games.burrito import ACHE1, CRAFTY_CROW, FOOD1, FOOD2, FOOD3

FORMULAS = {
    "7 / 2 + -7 / 2 + 5 / 0": -1,
    "2 + 3 * 4 - players": 11,
    "min(3, 9, 2) + max(1, 4)": 6,
    "(1 < 2 <= 2) + (3 != 3) + (not 0) + (2 and 3) + (0 or 0)": 3,
    "[5, 7][0] + [5, 7][1] + [5, 7][9]": 12,
    "count(food) + 10 * kinds(food)": 23,
    "points(cards)": 5,
    "count(Food +3 or ache1)": 3,
    "count(cards in my hand) + 10 * count(cards in the pile) + 100 * count(ache in the trash)": 143,
    "count(food in each opponent's meal) + 10 * most(food in each opponent's meal)": 23,
    "fewest(cards in everyone's meal) + 10 * count(cards in previous player's meal)": 21,
    "999 * 999": 998_001,
    "points(food) * 500 / 100": 35,
}


@pytest.mark.parametrize(("formula", "score"), FORMULAS.items())
def test_a_formula_comes_to_what_it_says(formula, score):
    meals = [["new", "food3", "food3", "food1", "ache2"], ["food1"], ["food2", "food2"]]
    meals[0] += ["ache1"] * ("ache1" in formula)
    game = table(SPARE, SPARE, SPARE, meals=meals, trash=["ache3"], pile=["food1"] * 5, rules=card(worth=formula))
    assert game.view().seats[0].points - (5 - ("ache1" in formula)) == score


@pytest.mark.parametrize(
    ("who", "seats"),
    [
        ("me", [0]),
        ("next player", [1]),
        ("previous player", [3]),
        ("leader", [1]),
        ("last", [1]),
        ("other leader", [2]),
        ("other last", [1]),
        ("overall leader", [0]),
        ("overall last", [1]),
        ("each opponent", [1, 3]),
        ("each other player", [1, 2, 3]),
        ("each partner", [2]),
        ("everyone", [0, 1, 2, 3]),
    ],
)
def test_a_step_is_about_whom_it_names(who, seats):
    meals = [["food3", "food3"], [], ["food3"], []]
    game = table(["new"], SPARE, SPARE, SPARE, meals=meals, rules=action(f"{who}: miss 2 turns", teams=2))
    assert list(make(game, "play New").events.query("action == 'skip'").target) == sorted(seats * 2)


def test_a_die_and_a_random_opponent_are_fair():
    rules = action("if roll(4) == 1: miss 1 turn else: nothing", "random opponent: take the next turn")
    events = tacosim.events("burrito", "random", players=3, rules=rules, seed=1, game_ids=range(600))
    plays, counts = events.query("action == 'again'"), events.action.value_counts()
    assert abs(counts["skip"] / len(plays) - 0.25) < 4 * share_error(0.25, len(plays))
    turn_of = events.query("action == 'begin'").set_index(["game_id", "turn"]).seat
    steps = (plays.seat.to_numpy(int) - turn_of[list(zip(plays.game_id, plays.turn))].to_numpy(int)) % 3
    assert set(steps) == {1, 2} and abs((steps == 1).mean() - 0.5) < 4 * share_error(0.5, len(plays))


def test_a_group_in_a_place_leaves_the_choice_with_me():
    game = table(
        ["new"],
        SPARE,
        SPARE,
        meals=[[], SPARE, ["food3", "ache1"]],
        rules=action("move 1 chosen card from each opponent's meal to my hand"),
    )
    assert make(game, "play New", "take Food +2").to_play == 0
    assert hand(make(game, "take Food +3"), 0) == [FOOD1, FOOD2, FOOD3]


def test_picking_from_another_hand_shows_it_and_only_meal_cards_go_into_a_meal():
    game = table(["new"], ["food3", "food2", CROW], rules=action("move 1 chosen card from victim's hand to my meal"))
    assert open_moves(make(game, "play New on seat 1")) == ["take Food +2", "take Food +3"]
    assert game.view().seats[1].hand[CRAFTY_CROW] == 1


def test_no_step_moves_an_inspector():
    game = table(["new"], SPARE, trash=[INSPECTOR, "ache1"], rules=action("move all cards from the trash to my hand"))
    assert hand(make(game, "play New"), 0) == [FOOD1, ACHE1]


def test_meals_are_swapped_and_passed_without_being_shown_on_the_way():
    meals, rules = [["food1"], ["food2"], ["food3"]], action("pass meals to previous player", meals="secret")
    game = make(table(["new"], SPARE, SPARE, meals=meals, rules=rules), "play New")
    assert [meal(game, seat) for seat in range(3)] == [[FOOD2], [FOOD3], [FOOD1]]
    assert [seat.hidden for seat in game.view(0).seats[:3]] == [0, 1, 0]
    game = make(table(["new"], SPARE, SPARE, meals=meals, rules=action("swap meals with leader")), "play New")
    assert meal(game, 0) == [FOOD3]


def test_a_meal_card_reacts_from_its_meal_and_an_action_card_can_be_caught():
    shield = card(points=1, before="crafty_crow or order_envy", reaction=["cancel", "trash this from my meal"])
    game = make(table([ENVY], SPARE, meals=[[], ["new", "food3"]], rules=shield), "play Order Envy on seat 1")
    assert (meal(game, 0), meal(game, 1)) == ([], [FOOD3])
    net = card(after="action card", reaction=["move that card from the trash to my hand"])
    game = make(table([CROW], ["new"], meals=[[], ["food3"]], rules=net), "play Crafty Crow on seat 1")
    assert (meal(game, 0), hand(game, 1)) == ([FOOD3], [FOOD1, CRAFTY_CROW])


def test_a_crow_finds_nothing_in_a_meal_that_a_reaction_emptied():
    rules = card(before="crafty_crow", reaction=["move all cards from my meal to my hand"])
    game = make(table([CROW], ["new"], meals=[[], ["food3"]], rules=rules), "play Crafty Crow on seat 1")
    assert (meal(game, 0), hand(game, 1), turns(game)) == ([], [FOOD1, FOOD3], [0, 1])


def test_a_discarded_card_acts_from_the_trash():
    game = table(
        ["new"], SPARE, rules=card(points=2, when_discarded=["move this from the trash to next player's meal"])
    )
    assert meal(make(game, "discard New (+2)"), 1) == [NEW]


def test_only_the_inspectors_guard_stays_face_down():
    for threat, hidden in (("health_inspector", 1), ("order_envy", 0)):
        game = make(table(["new"], SPARE, rules=card(protects=[threat]) | {"meals": "secret"}), "serve New to seat 0")
        assert game.view(1).seats[1].hidden == hidden


ENDLESS = {
    "turns": card(points=1, each_turn=["everyone: move all cards from the trash to their hand"]),
    "steps": card(copies=100, points=1, each_turn=["everyone: move all cards from their hand to the pile; draw all"]),
}


@pytest.mark.parametrize("rules", ENDLESS.values(), ids=ENDLESS)
def test_a_game_that_would_not_end_is_unfinished(rules):
    idle = {f"deck.{key}": 0 for key in ("food_fight", "no_bueno", "health_inspector")} | {"game_ends": "all-hands"}
    result = tacosim.run("burrito", "random", rules=[rules, idle], games=20, seed=1)
    assert result.games.winner_seat.isna().any() and result.games.turns.max() <= 5000
    assert "unfinished" in result.findings[0]


def test_twenty_four_kinds_play_and_are_valued_under_hidden_meals():
    cards = {f"c{number}": {"copies": 2, "points": number} for number in range(23)}
    rules = {"meals": "secret", "cards": cards | {"last": {"copies": 9, "effects": ["draw 1"]}}}
    values = tacosim.value("burrito", "greedy", card=["c22", "last"], players=8, rules=rules, games=500, seed=1).table
    assert values.naive.between(0.05, 0.5).all()
    assert len(tacosim.new_game("burrito", rules=rules).view().hand) == 37
    assert len(tacosim.new_game("burrito", rules=card()).view().hand) == 21


MISTAKES = {
    'effects = ["explode"]': "line 3, at .explode.: 'explode' is no action. Begin with one of: move",
    'effects = [\n"draw 1",\n"if players >= 3: draw",\n]': 'line 5.*write it as in "draw 1"',
    'effects = ["move 1 card from my hand"]': 'write it as in "move 1 random card from',
    'effects = ["move 1 card from my hnad to the trash"]': "'my hnad' is no place",
    'effects = ["leeder: draw 1"]': "Did you mean 'leader'",
    'effects = ["trash 1 tacos from my meal"]': "Unknown card 'tacos'.*Groups are",
    'effects = ["each opponent: skip"]': 'Say it in full, as in "miss 1 turn"',
    'effects = ["everyone: look at each opponent\'s hand"]': "Make two steps",
    'effects = ["cancel"]': "only a reaction that comes before",
    'effects = ["choose: draw 1"]': "a choice has 2 to 4 options",
    'each_turn = ["steal 1"]': "needs a victim, and each_turn has none. Name a player",
    'when_served = ["victim: draw 1"]': "Write owner here",
    'worth = "count(food"': "line 3.*is no formula",
    'worth = "2 ** 3"': "is not in the language",
    'worth = "__import__(1)"': "Unknown function",
    'worth = "food"': "'food' is no number. Write digits, count.food.",
    'worth = "roll(6)"': "cannot depend on scores, or on chance",
    'bonus = "score(leader)"': "cannot depend on scores",
    'bonus = "[1, 2]"': "a table needs an index",
    'bonus = "count(food in the pile)"': "nobody may look through the pile",
    'bonus = "5000"': "past the limit of 1,000",
    f'bonus = "{"1 + (" * 9}1{")" * 9}"': "nests deeper than the limit of 8",
    f'bonus = "{"1+" * 200}1"': "of up to 300 characters",
    'points = 1\nprise = 3\nbonus = "2"': "line 4.*A named number must be used",
    'reaction = ["draw 1"]': "line 3 has only part of a reaction",
    'after = "food_fight"\nreaction = ["draw 1"]': "never aimed at one player",
}


@pytest.mark.parametrize(("lines", "message"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_a_mistake_names_its_line_and_the_fix(write, lines, message):
    with pytest.raises(tacosim.InputError, match=message) as refusal:
        tacosim.rules("burrito", rules=write("ours.toml", f"[cards.x]\ncopies = 1\n{lines}\n"))
    assert "in ours.toml, line" in str(refusal.value)


def test_cards_that_would_show_a_face_down_one_are_refused_and_the_rest_are_not():
    cards = tomllib.loads(FIESTA.read_text())["cards"]
    for key in ("tax", "return_to_sender"):
        with pytest.raises(tacosim.InputError, match=f"cards.{key}.*give a face-down card away"):
            tacosim.rules("burrito", variant="secret", rules={"cards": {key: cards.pop(key)}})
    assert tacosim.run("burrito", "casual", variant="super-secret", rules={"cards": cards}, games=50).games_played


def test_too_many_steps_in_all_are_refused():
    steps = ["everyone: if players: choose: draw 1 | draw 2 else: draw 3"] * 4
    with pytest.raises(tacosim.InputError, match="steps pass the limit"):
        tacosim.rules("burrito", rules={"cards": {f"c{n}": {"copies": 0, "effects": steps} for n in range(24)}})


def test_steps_as_people_type_them(write):
    clean = '[cards.x]\ncopies = 1\neffects = ["each opponent: trash 1 chosen card from leader\'s meal"]\n'
    typed = '[cards.x]\ncopies = 1\neffects = "Each  Opponent : Trash 1 chosen card from leader\u2019s meal."\n'
    assert tacosim.rules("burrito", rules=write("a.toml", typed)) == tacosim.rules(
        "burrito", rules=write("b.toml", clean)
    )


def test_a_cards_name_is_its_title():
    named, titled = ({"cards": {"x": {"copies": 1, key: "Salsa Verde"}}} for key in ("name", "title"))
    assert tacosim.rules("burrito", rules=named) == tacosim.rules("burrito", rules=titled)


@pytest.mark.parametrize("seed", range(12))
def test_any_card_explains_itself_and_is_printed_back_as_it_was(write, seed):
    cards = new_cards(random.Random(seed), True)
    printed = tacosim.rules("burrito", rules={"cards": cards})
    assert tacosim.rules("burrito", rules=write("again.toml", printed)) == printed
    assert len(re.findall(r"\.\n\[cards\.new", printed)) == len(cards)


def test_cards_explain_themselves_in_rules_replays_and_at_the_table(capsys, monkeypatch):
    words = "each opponent in turn trashes a card of their choice from their meal."
    monkeypatch.setattr("builtins.input", lambda prompt: "q")
    tacosim.play("burrito", "casual", rules=FIESTA, seed=1)
    texts = [
        capsys.readouterr().out,
        tacosim.rules("burrito", rules=FIESTA),
        tacosim.replay("burrito", "casual", rules=FIESTA).text,
    ]
    assert all(words in " ".join(text.split()) for text in texts)


def test_named_numbers_are_swept_without_compiling(capsys):
    tacosim.run("burrito", "greedy", games=1)
    capsys.readouterr()
    sweep = tacosim.sweep("burrito", "cards.jalapeno.prize=0,40", rules=FIESTA, strategy="greedy", games=300, seed=1)
    low, high = sweep.table.query("metric == 'winning_score'").value
    assert high > low + 20 and "Compiling" not in capsys.readouterr().err


def test_every_recipe_plays():
    blocks = re.findall(r"^```toml\n(.*?)^```", (ROOT / "docs" / "recipes.md").read_text(), re.DOTALL | re.MULTILINE)
    for block in blocks:
        games = tacosim.run("burrito", "casual", "random", rules=tomllib.loads(block), games=100, seed=1).games
        assert games.winner_seat.notna().all()
    assert len(blocks) > 5


@pytest.mark.slow
def test_casual_plays_fiesta_well_and_builds_sets():
    result = tacosim.run("burrito", "casual", "random", players=3, rules=FIESTA, games=4000, seed=1)
    assert result.table.low[0] > 0.7
    sets = result.seats.eval("chips > 0 and salsa > 0").groupby(result.seats.strategy, observed=True).mean()
    assert sets["casual"] > 2 * sets["random"]


@pytest.mark.slow
def test_a_script_from_before_the_new_phases_can_rate_every_move(write):
    script = """
        from tacosim.games.burrito import NO_CARD, NO_TARGET, SPOILING, UNKNOWN, score_change

        def rate(view, move):
            if view.phase <= SPOILING and (move.card in (NO_CARD, UNKNOWN) or move.target == NO_TARGET):
                return 0
            return score_change(view, move.target, move.card, 1)
    """
    assert tacosim.run("burrito", write("old.py", script), rules=FIESTA, games=300, seed=1).games_played == 300


ASKED = [
    ({"card": "Combo", "by": "me"}, {}, ["draw 2 cards", "take the next turn"]),
    ({"card": "Trade", "by": "me", "target": "Ana"}, {}, ["pick Food +3", "pick Return to Sender"]),
    ({"card": "Chef's Choice", "by": "me"}, {"flipped": ["nachos", "food1"]}, ["take Food +1", "take Nachos"]),
    (
        {"card": "Food Poisoning", "by": "Ana", "stands": True},
        {"reversed": True},
        ["spoil Food +2 in your meal", "spoil Guac (+5) in your meal"],
    ),
    (
        {"card": "ache3", "by": "Ana", "target": "me", "stands": True},
        {},
        ["do not react", "react with Return to Sender"],
    ),
]


@pytest.mark.parametrize(("pending", "more", "moves"), ASKED, ids=range(len(ASKED)))
def test_advice_is_given_midway_through_a_new_card(pending, more, moves):
    others = [{"name": name, "hand_size": 3, "meal": ["food1"]} for name in ("Ana", "Bo")]
    parts = {"hand": ["food3", "return_to_sender"], "meal": ["guac", "food2"], "pile_size": 3, "opponents": others}
    advice = tacosim.advise(
        "burrito", parts | more | {"pending": pending}, rules=FIESTA, strategy="casual", games=300, seed=1
    )
    assert sorted(advice.table.move) == moves
    assert pending["card"] != "ache3" or advice.table.move[0].startswith("react")


@pytest.mark.slow
def test_an_idle_card_is_dead_and_one_that_acts_by_itself_is_not():
    cards = {"idle": {"copies": 3, "effects": ["nothing"]}, "gust": {"copies": 3, "when_drawn": ["reverse"]}}
    flags = tacosim.compare("burrito", "classic", {"cards": cards}, strategy="greedy", games=1500, seed=1).tables[
        "flags"
    ]
    assert set(flags.query("flag == 'dead_card'").subject) & set(cards) == {"idle"}


@pytest.mark.slow
def test_a_study_by_variant_leaves_out_those_that_its_cards_rule_out():
    result = tacosim.value("burrito", "random", card="tax", detail="variant", rules=FIESTA, games=20, seed=1)
    assert (
        {"classic", "craftiest-crow"}
        <= set(result.tables["variant"].variant)
        <= {"classic", "craftiest-crow", "targeted-inspector", "triple-sauce"}
    )
