"""Changing only what a player cannot know changes nothing that the player is given."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st

import tacosim
from games.any_rules import positions, public_bytes, tables
from support import FIESTA, VARIANTS
from tacosim.engine.loop import NO_CHOICE
from tacosim.engine.records import INPUT_WORDS, NO_TARGET, UNKNOWN, blank
from tacosim.games.burrito import codes, table
from tacosim.games.tacocat import DUELLING, EXCHANGING
from tacosim.jit.intrinsics import copy

SPIES = {
    "cards.grab": {"copies": 4, "effects": ["steal 2", "peek"]},
    "cards.rot": {"copies": 4, "effects": ["spoil", "drop 1", "burden 1"]},
    "cards.salsa": {"copies": 4, "points": 5},
    "block_draws": True,
    "reshuffles": 1,
}
MIXED = [
    "no-show+craftiest-crow+targeted-inspector",
    "super-secret+craftiest-crow",
    SPIES,
    ["super-secret", SPIES],
    [FIESTA, "teams=2"],
]


def trade_with_pile(state, card, fits, chance):
    """The card of the pile that takes the place of `card`."""
    places = [place for place in range(state.pile_size) if fits(state.pile[place])]
    if not places:
        return card
    place = chance.choice(places)
    other, state.pile[place] = int(state.pile[place]), card
    return other


def shuffle_burrito(state, viewer, chance):
    def meal_card_for(card):
        return trade_with_pile(state, card, lambda other: table.is_face_down(state, other), chance)

    others = [seat for seat in range(state.players) if seat != viewer]
    for seat in others:
        for card in np.repeat(range(codes.ALL_KINDS), state.seats[seat].hand - state.known[seat, viewer]).tolist():
            table.lose(state, seat, card)
            holder = seat if state.rules.show_hand_sizes else chance.choice(others)
            table.gain(state, holder, trade_with_pile(state, card, lambda c: c != codes.HEALTH_INSPECTOR, chance))
    if state.rules.meals == codes.OPEN:
        return
    for owner in range(state.players):
        for placed in state.face_down[owner][: state.seats[owner].meal_size]:
            if not placed.seen >> viewer & 1:
                table.count_in_meal(state.rules, state.seats[owner], placed.card, -1)
                placed.card = meal_card_for(placed.card)
                table.count_in_meal(state.rules, state.seats[owner], placed.card, 1)
    if table.is_face_down(state, state.pending_card) and state.current != viewer:
        state.pending_card = meal_card_for(state.pending_card)
    if table.is_face_down(state, state.lifted.card) and not state.lifted.seen >> viewer & 1:
        state.lifted.card = meal_card_for(state.lifted.card)


def shuffle_tacocat(state, viewer, chance):
    other = state.seats[1 - viewer]
    held = np.repeat(range(13), other.hand + other.set_aside).tolist()
    held = [trade_with_pile(state, card, lambda rank: other.floor <= rank <= other.ceiling, chance) for card in held]
    chose_in_secret = other.has_chosen and state.phase == EXCHANGING and state.arrow == NO_TARGET
    other.set_aside_count = aside = chance.randint(0, len(held)) if chose_in_secret else 0
    other.hand_size = len(held) - aside
    other.set_aside[:], other.hand[:] = (
        np.bincount(np.array(p, int), minlength=13) for p in (held[:aside], held[aside:])
    )
    if state.phase == DUELLING:
        other.duel_card = chance.choice(held)


def given_to_decider(game):
    """The view and the moves, as the compiled loop hands them to a script, and master's inputs."""
    session = game._session
    session.apply(NO_CHOICE)
    session.table["heartbeat"] -= 1  # it keys the luck of a second opinion
    view = session.table["views"][game.to_play]
    whole, inputs = session.view_record(game.to_play), np.zeros(INPUT_WORDS, np.int64)
    encoding, players = session.game.encoding, session.arm.players
    kinds = len(encoding.kinds(session.arm.rules))
    end = encoding.encode(whole, kinds, players, encoding.stages - 1, inputs)
    blocks = [each for each in encoding.inputs if not each.is_usually_off or whole.rules._is_extended]
    assert end == sum(block.size(kinds, players) for block in blocks)
    moves = view["_moves"][: session.table["move_count"]]
    return public_bytes(view), public_bytes(whole), moves.tobytes(), inputs.tobytes()


def searched(game):
    return game.advice(0).to_dict(), game.ask("grandmaster:effort=0.2")


@pytest.mark.parametrize(("name", "variant"), VARIANTS + [("burrito", rules) for rules in MIXED])
@pytest.mark.slow
def test_views_moves_inputs_and_sampled_worlds_do_not_depend_on_hidden_cards(name, variant):
    chance, changed = random.Random(1), 0
    shuffle = {"burrito": shuffle_burrito, "tacocat": shuffle_tacocat}[name]
    for seed in range(3):
        for step, game in enumerate(positions(name, rules=variant, seed=seed)):
            state = game._session.state
            truth = blank(state.dtype)
            copy(truth, state)
            asks_search = step % 16 == 0
            before = given_to_decider(game), asks_search and searched(game)
            shuffle(state, game.to_play, chance)
            changed += state.tobytes() != truth.tobytes()
            assert (given_to_decider(game), asks_search and searched(game)) == before
            copy(state, truth)
    assert changed > 100


def remembered_hands(story, viewer, players):
    """What the rules let a viewer know of each hand, worked out from the happenings that it saw."""
    known = [Counter() for _ in range(players)]
    for each in story:
        if each.action in (codes.DEAL, codes.DRAW, codes.SALVAGE, codes.CLAIM) and each.card < codes.HEALTH_INSPECTOR:
            known[each.seat][each.card] += 1
        elif each.action in (codes.PLAY, codes.DISCARD, codes.BLOCK):
            known[each.seat] -= Counter(range(codes.MEAL_KINDS) if each.card == UNKNOWN else [each.card])
        elif each.action == codes.SWAP and viewer in (each.seat, each.target):
            return None  # the viewer has looked at a hand whose cards the story does not list
        elif each.action == codes.SWAP:
            known[each.seat], known[each.target] = known[each.target], known[each.seat]
    return known


@pytest.mark.parametrize("variant", ["classic", "secret", "super-secret"])
@pytest.mark.slow
def test_a_view_knows_of_other_hands_exactly_what_was_seen(variant):
    cards_known = 0
    for seed in range(25):
        for game in positions("burrito", variant=variant, seed=seed):
            viewer, view = game.to_play, game.view()
            for seat, known in enumerate(remembered_hands(game._session.happenings(0, viewer), viewer, 4) or ()):
                assert list(view.seats[(seat - viewer) % 4].hand) == [known[card] for card in range(codes.KINDS)]
                cards_known += known.total() * (seat != viewer)
    assert cards_known > 100


@pytest.mark.parametrize("players", [2, 5, 8])
def test_a_views_events_are_the_latest_public_moves_counted_from_the_viewer(players):
    public = (codes.PLAY, codes.DISCARD, codes.BLOCK, codes.SALVAGE, codes.CLAIM, codes.INSPECT, codes.CARRY)
    for game in positions("burrito", players=players, seed=1):
        view = game._session.view_record(game.to_play)
        seat = {each: (each - game.to_play) % players for each in range(players)} | {NO_TARGET: NO_TARGET}
        story = [each for each in game._session.happenings() if each.action in public][::-1][:32]
        expected = [(each.action, each.card, seat[each.seat], seat[each.target]) for each in story]
        assert view["events"][: view["event_count"]].tolist() == expected


@pytest.mark.slow
def test_writing_to_a_view_changes_nothing_else(write):
    vandal = """
        from tacosim.toolkit import random_below

        def choose(view, moves):
            move = moves[random_below(view, len(moves))]
            view.hand[:] = 9
            view.trash[:] = 9
            view.rules.points[:] = 50
            view.seats[1].meal[:] = 3
            view.pile_size = 0
            return move
    """
    tables = [tacosim.run("burrito", each, "greedy", games=500, seed=1) for each in (write("v.py", vandal), "random")]
    assert tables[0].games.filter(like="score").equals(tables[1].games.filter(like="score"))


def test_passing_on_a_block_leaves_no_trace():
    views = []
    for held in ("no_bueno", "food2"):
        hands = [["food3", "food1"], [held], ["food1", "food2"]]
        game = tacosim.new_game("burrito", position={"hands": hands}, seed=1)
        game.apply(game.moves()[0])
        if held == "no_bueno":
            assert game.describe(game.moves()[0]) == "pass"
            game.apply(game.moves()[0])
        views.append([public_bytes(game._session.view_record(seat)) for seat in (0, 2)])
    assert views[0] == views[1]


@given(data=st.data())
@pytest.mark.slow
def test_what_is_known_and_remembered_is_true_under_any_rules(data):
    for game in positions("burrito", most=150, **data.draw(tables("burrito"))):
        state, chance = game._session.state, random.Random(1)
        seats = slice(state.players)
        hands = state.seats["hand"][seats]
        assert (state.known[seats, seats] <= hands[:, None]).all()
        in_pile = np.bincount(state.pile[: state.pile_size], minlength=codes.ALL_KINDS) + state.flipped
        for viewer, memory in enumerate(state.memories[seats]):
            drawn = np.minimum(hands - state.known[seats, viewer], memory["draws"][seats, None]).sum(axis=0)
            assert (memory["shown"] <= in_pile + drawn).all()
            assert (memory["shared"][seats, seats] <= hands[:, None]).all()
        if state.turns % 8 == 0:
            truth, before = blank(state.dtype), given_to_decider(game)
            copy(truth, state)
            shuffle_burrito(state, game.to_play, chance)
            assert given_to_decider(game) == before
            copy(state, truth)
