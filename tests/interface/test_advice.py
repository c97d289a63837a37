"""`advise`: forced moves, exact chances, agreement with the coach, and tables that cannot be."""

import itertools
from pathlib import Path

import pytest

import tacosim
from support import DATA, make, open_moves, share_error, standard_error
from tacosim.games import burrito, find_game, tacocat

KEYS = list(find_game("burrito").cards({}))


def table(hand, meal=(), their_meal=(), their_hand=1, pile_size=0, **more):
    opponent = {"name": "Ana", "hand_size": their_hand, "meal": list(their_meal)}
    return {"hand": hand, "meal": list(meal), "pile_size": pile_size, "opponents": [opponent], **more}


def advice(parts, game="burrito", games=300, **options):
    return tacosim.advise(game, parts, games=games, seed=1, **options)


def test_it_finds_a_forced_win_and_a_forced_block():
    won = advice(table(["Order Envy"], ["ache1"], ["Food +3"]))
    assert list(won.table.move) == ["play Order Envy on Ana", "discard Order Envy"] and list(won.table.win_rate) == [
        1,
        0,
    ]
    assert won.findings[0].startswith('Best: "play Order Envy on Ana"') and "ahead" in won.findings[1]
    pending = {"card": "order_envy", "by": "ana", "target": "me"}
    block = advice(table(["no_bueno"], ["food3"], [], pending=pending, order_envy="meal"))
    assert block.table.move[0] == "play No Bueno" and block.table.low[0] > block.table.high[1] and block.plot().axes


def test_it_finds_a_forced_win_and_a_forced_defence_in_tacocat():
    at_goal = {"pawn": 0, "covered": [1, 2, 3, 4, 5, 6], "discards": [1], "rules": "classic"}
    attack = advice(at_goal | {"decision": "attack", "hand": [1, 12]}, "tacocat").table
    assert attack.move[0] == "attack with 12" and attack.win_rate[0] == 1 > attack.win_rate[1]
    answer = advice(at_goal | {"hand": [1, 9], "attack": [9]}, "tacocat").table
    assert list(answer.move) == ["defend with 9", "sacrifice 1"] and answer.win_rate[0] == 1 > answer.win_rate[1]


def exact(start, moves=()):
    """Seat 0's chance under random play, in a game with no luck left but a tie-break."""
    game = make(start(), *moves)
    if game.over:
        return (game.scores[0] > game.scores[1]) + (game.scores[0] == game.scores[1]) / 2
    return sum(exact(start, (*moves, move)) for move in open_moves(game)) / len(game.moves())


@pytest.mark.slow
def test_its_chances_are_exact_where_even_the_trash_is_unknown():
    unseen, mine = ["food1", "food3", "ache3", "order_envy"], ["food2", "ache1", "food2"]
    deck = {f"deck.{key}": [*unseen, *mine, "ache2"].count(key) for key in KEYS} | {"hand_size": 1}
    found = advice(table(mine[:2], mine[2:], ["ache2"], rules=deck), games=4000, strategy="random").table
    for move in found.itertuples():
        chances = []
        for card in unseen:
            position = {"hands": [mine[:2], [card]], "meals": [mine[2:], ["ache2"]], "pile": []}
            words = move.move.replace("me", "seat 0").replace("Ana", "seat 1")
            chances.append(
                exact(lambda at=position: tacosim.new_game("burrito", rules=deck, position=at, seed=1), [words])
            )
        expected = sum(chances) / len(chances)
        assert abs(move.win_rate - expected) <= 4 * share_error(expected, 4000)


def test_its_chances_are_exact_in_tacocat():
    """One space, so the round is the game, and a tie plays it again: an even chance."""
    rules = {"board": [2], "deck": [1] * 8 + [0] * 4, "exchange": False}
    found = advice({"decision": "duel", "hand": [3, 6], "rules": rules}, "tacocat", 4000, strategy="random").table
    for kept, rate in zip((3, 6), found.win_rate):
        expected = sum(other > kept for other in (1, 2, 4, 5, 7, 8)) / 6
        assert abs(rate - expected) < 4 * share_error(expected, 4000)


def test_cards_known_to_be_in_the_pile_are_drawn_from_it():
    """Ana must draw the Inspector, and loses her meal."""
    parts = table(["food1"] * 3, their_meal=["food3"] * 4, their_hand=2, pile_size=1, **{"deck.order_envy": 0})
    unknown, known = (advice(parts | more).table.win_rate[0] for more in ({}, {"pile": ["health_inspector"]}))
    assert unknown < 0.3 < 0.5 < known


def remembers_flips(game):
    """The coach does, and a view does not show them."""
    state = game._session.state
    return "memories" in state.dtype.names and state["memories"][0]["shown"].any()


def listed(counts):
    return [KEYS[card] for card, copies in enumerate(counts) for _ in range(copies)]


def burrito_table(view):
    names = ["me", *(f"seat {seat}" for seat in range(1, view.players))]
    seats = [{"meal": listed(seat.meal), "panda_retakes": seat.panda_retakes} for seat in view.seats[: view.players]]
    parts = seats[0] | {
        "hand": listed(view.hand),
        "pile_size": view.pile_size,
        "trash": listed(view.trash),
        "flipped": listed(view.flipped),
    }
    parts["opponents"] = [
        seats[n] | {"name": names[n], "hand_size": view.seats[n].hand_size, "hand": listed(view.seats[n].hand)}
        for n in range(1, view.players)
    ]
    if view.pending_card != burrito.NO_CARD:
        pending = {"card": KEYS[view.pending_card], "by": names[view.current], "blocks": view.blocks}
        seats_named = {"target": view.pending_target, "receiver": view.receiver}
        seats_named |= {"last_block_by": view.last_to_play} if view.phase == burrito.BLOCKING else {"last_block_by": 0}
        pending |= {key: names[seat] for key, seat in seats_named.items() if seat != burrito.NO_TARGET}
        parts["pending"] = pending | ({} if view.lifted_card == burrito.NO_CARD else {"lifted": KEYS[view.lifted_card]})
    elif view.phase == burrito.INSPECTING:
        parts["trash"].remove("health_inspector")
        parts["pending"] = {"card": "health_inspector", "by": "me"}
    return parts


def tacocat_table(view):
    def ranks(counts):
        return [rank for rank, copies in enumerate(counts) for _ in range(copies)]

    attack = [view.attack_card - place * view.attack_step for place in range(view.attack_left)]
    discards = ranks(view.discards)
    for rank in attack:
        discards.remove(rank)
    return {
        "decision": ["exchange", "duel", "attack", "answer"][view.phase],
        "hand": ranks(view.hand),
        "set_aside": ranks(view.set_aside),
        "discards": discards,
        "pawn": view.pawn,
        "covered": [space for space in range(7) if view.board.covered[space]],
        "opponents": [{"exchanged": view.opponent_exchanged, "sacrificed": view.opponent_floor}],
    } | ({"attack": attack, "breached": view.breached} if attack else {})


@pytest.mark.parametrize(
    ("name", "rules", "describe", "phases"),
    [
        ("burrito", "craftiest-crow+targeted-inspector", burrito_table, 8),
        ("tacocat", "classic", tacocat_table, tacocat.ANSWERING + 1),
    ],
)
@pytest.mark.slow
def test_a_table_typed_from_a_seats_view_gets_that_seats_advice_at_every_decision(name, rules, describe, phases):
    waiting = set(range(phases))
    for seed in itertools.takewhile(lambda _: waiting, range(30)):
        game = tacosim.new_game(name, players=3 if name == "burrito" else 2, variant=rules, seed=seed)
        step = 0
        while not game.over:
            step += 1
            if step > 25 and game.to_play == 0 and game.view().phase in waiting and not remembers_flips(game):
                waiting.remove(game.view().phase)
                live = game.advice(0.15, "greedy").set_index("move")
                typed = advice(describe(game.view()), name, 1000, strategy="greedy", variant=rules).table
                typed.index = typed.move.str.replace(r"\bme\b", "seat 0", regex=True).str.replace("your", "seat 0's")
                assert set(typed.index) == set(live.index)
                errors = (standard_error(live) ** 2 + standard_error(typed) ** 2) ** 0.5
                assert ((live.win_rate - typed.win_rate).abs() < 4.5 * errors).all()
            game.apply(game.moves()[(seed + step * step) % len(game.moves())])
    assert not waiting


def test_hidden_meals_new_cards_and_equal_moves():
    hidden = table(
        ["no_bueno", "food1"],
        ["food2"],
        ["food1"],
        4,
        9,
        variant="secret",
        pending={"card": "?", "by": "Ana", "target": "me"},
    )
    hidden["opponents"][0]["face_down"] = 3
    assert set(advice(hidden).table.move) == {"pass", "play No Bueno"}
    cards = {"mould": {"copies": 1, "effects": ["spoil"], "title": "Old Mould"}}
    spoil = table(
        [],
        ["food2"],
        ["food3", "food1", "ache1"],
        cards=cards,
        pending={"card": "old mould", "by": "me", "target": "Ana"},
    )
    assert advice(spoil).table.move[0] == "spoil Food +3 in Ana's meal"
    assert "cannot tell it from" in advice(table(["food1"], ["food3"] * 3, pile_size=6), games=20).findings[2]


def test_an_exact_key_or_title_wins_over_a_likeness():
    assert "serve Boss (+9) to me" in set(advice(DATA / "faults" / "short_title.toml").table.move)
    assert {"discard Food +2", "discard Food +3"} <= set(advice(DATA / "faults" / "changed_points.toml").table.move)


@pytest.mark.parametrize("typed", ["2x food3", "2 x Food +3", "Food +3 x2", "+3 ×2", "2 Food +3s", "food3 (x2)"])
def test_a_card_may_have_a_count(typed):
    counted, listed = (
        advice(table(hand, pile_size=4), games=50).table
        for hand in ([typed, "No Buenos"], ["food3", "food3", "no_bueno"])
    )
    assert counted.equals(listed)


def test_counts_and_sets_in_tacocat():
    counted, listed = (
        advice({"decision": "attack", "hand": [1, *more]}, "tacocat", 50).table for more in (["5 x2"], [5, 5])
    )
    assert counted.equals(listed)
    with pytest.raises(tacosim.InputError, match="either number"):
        advice({"decision": "attack", "hand": [1, "5 x 2"]}, "tacocat")
    with pytest.raises(tacosim.InputError, match="an attack is one card"):
        advice({"hand": [1, 5, 9], "attack": [7, 7], "variant": "no-jumbo"}, "tacocat")


def test_the_no_buenos_of_pending_blocks_are_spent():
    pending = {"card": "food3", "by": "me", "target": "me", "blocks": 1}
    parts = table(["no_bueno", "food1"], their_hand=3, pile_size=3, pending=pending, **{"deck.no_bueno": 2})
    assert advice(parts).table.equals(advice(parts | {"trash": ["no_bueno"]}).table)


def test_it_says_when_the_move_makes_no_difference():
    assert advice(DATA / "faults" / "lost_anyway.toml").findings[2].endswith("looks lost whatever you do.")
    assert advice(table(["food1"], ["food3"] * 3)).findings[2].endswith("looks won whatever you do.")


IMPOSSIBLE = {
    "3 of Order Envy, but the deck has only 2": table(["Order Envy"] * 2, trash=["order_envy"]),
    "cannot have 55 cards, .* only 54. Check pile_size": table(["food1"], pile_size=55),
    "too few cards .* Check hand_size of opponent 1": table(["food1"], their_hand=99),
    "Unknown card 'Order Envie' in hand. Did you mean 'Order Envy'": table(["Order Envie"]),
    "Crafty Crow cannot be in the meal": table(["food1"], ["crafty_crow"]),
    "never stays in a hand": table(["health_inspector"]),
    "the game is over": table(["food1"], their_hand=0),
    "you hold no No Bueno": table(["food1"], pending={"card": "food1", "by": "Ana", "target": "me"}),
    "Unknown player 'Bo'": table(["no_bueno"], pending={"card": "food1", "by": "Bo", "target": "me"}),
    "Name the cards of the trash": table(["food1"], pending={"card": "trash_panda", "by": "me"}),
    "Did you mean 'pile_size'": table(["food1"], pile_siz=3),
    "Unknown card 'Food -3'": table(["Food -3"]),
    "'2' in hand could be food2 .* or ache2": table(["2"]),
    "No Bueno is no play of its own": table(["no_bueno"], pending={"card": "no_bueno", "by": "Ana", "target": "me"}),
    "not on its own player": table(["no_bueno"], pending={"card": "order_envy", "by": "Ana", "target": "Ana"}),
    "on an empty meal": table(["no_bueno"], pending={"card": "crafty_crow", "by": "Ana", "target": "me"}),
    "protected from it": table(
        ["no_bueno"],
        ["lid"],
        cards={"lid": {"copies": 1, "protects": "crafty_crow"}},
        pending={"card": "crafty_crow", "by": "Ana", "target": "me"},
    ),
    "nothing else is pending": table(
        ["food1"], flipped=["food2"], pending={"card": "food1", "by": "me", "target": "me"}
    ),
    "0 opponents": {"hand": ["food1"], "pile_size": 3},
}


@pytest.mark.parametrize(("cause", "parts"), IMPOSSIBLE.items(), ids=range(len(IMPOSSIBLE)))
def test_an_impossible_table_says_what_is_wrong(cause, parts):
    with pytest.raises(tacosim.InputError, match=cause):
        advice(parts)


@pytest.mark.parametrize("game", ["burrito", "tacocat"])
def test_the_printed_file_works_as_it_is_however_it_is_saved(cli, game):
    text = cli("advise", game)[1]
    answers = set()
    for encoding, workers in (("utf-8", 1), ("utf-16", 3)):
        Path("table.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        answers.add(
            cli("advise", game, "table.toml", "--games", 120, "--seed", 1, "--workers", workers, "--format", "csv")[:2]
        )
    ((status, output),) = answers
    assert status == 0 and output.startswith("move,win_rate,low,high\n")
