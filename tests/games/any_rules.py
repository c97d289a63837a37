"""Valid rules at random, the positions that they lead to, and ways to read those."""

import random

import numpy as np
from hypothesis import assume, strategies as st

import tacosim
from games.any_cards import new_cards
from tacosim.engine.records import NO_CARD
from tacosim.games import find_game
from tacosim.houserules.resolve import check_table, resolve_rules
from tacosim.houserules.settings import ListOf, OneOrList, Switch, Text, Whole, Word


def values(kind, most):
    match kind:
        case Whole(lowest, highest):
            return st.integers(lowest, min(highest, max(most, lowest)))
        case Switch():
            return st.booleans()
        case Word(choices):
            return st.sampled_from(choices)
        case ListOf(item, shortest, longest):
            return st.lists(values(item, most), min_size=shortest, max_size=longest)
        case OneOrList(items):
            return values(items.item, most)
        case Text():
            return st.sampled_from(["order_envy", "food1", "crafty_crow"])


@st.composite
def tables(draw, name):
    game = find_game(name)
    players = draw(st.sampled_from(game.seats))
    optional = {
        each.key: values(each.kind, 12 if each.key.startswith(("deck", "hand", "meal_limit")) else 1000)
        for each in game.settings
    }
    rules = resolve_rules(game, draw(st.fixed_dictionaries({}, optional=optional)))
    rules |= {each.key: rules[each.key][:players] for each in game.settings if each.by_seat}
    if game.new_cards:
        teams = draw(st.sampled_from([0, *(count for count in range(2, players // 2 + 1) if players % count == 0)]))
        cards = new_cards(random.Random(draw(st.integers(0, 2**32))), rules["meals"] == "open")
        rules = resolve_rules(game, {"teams": teams, "cards": cards}, rules)
    try:
        check_table(game, rules, players)
    except tacosim.InputError:
        assume(False)
    return {"players": players, "rules": rules, "seed": draw(st.integers(0, 2**63 - 1))}


def burrito_cards(state):
    counts = state["trash"] + state["flipped"] + state["seats"]["hand"].sum(0) + state["seats"]["meal"].sum(0)
    in_the_air = [card for card in (state["pending_card"], state["lifted"]["card"]) if card != NO_CARD]
    return counts + np.bincount([*state["pile"][: state["pile_size"]], *in_the_air], minlength=len(counts))


def tacocat_cards(state):
    counts = state["discards"] + state["seats"]["hand"].sum(0) + state["seats"]["set_aside"].sum(0)
    return counts + np.bincount(state["pile"][: state["pile_size"]], minlength=13)


def is_conserved(name, state):
    hands = state["seats"]["hand"]
    counted = {"burrito": burrito_cards, "tacocat": tacocat_cards}[name](state)
    sizes_agree = (hands.sum(1) == state["seats"]["hand_size"]).all()
    return (counted == state["rules"]["deck"]).all() and hands.min() >= 0 and sizes_agree


def positions(name, most=300, **table):
    game, chance = tacosim.new_game(name, **table), random.Random(table["seed"])
    for _ in range(most):
        if game.over:
            return
        yield game
        game.apply(chance.choice(game.moves()))


def public_bytes(view):
    return {name: view[name].tobytes() for name in view.dtype.names if not name.startswith("_")}
