"""Valid rules at random, the positions that they lead to, and ways to read those."""

import random

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

import tacosim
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


EFFECTS = st.sampled_from(["again", "skip", "peek", "spoil"]) | st.builds(
    "{} {}".format, st.sampled_from(["draw", "steal", "drop", "burden"]), st.integers(1, 9)
)
THREATS = st.lists(st.sampled_from(["crafty_crow", "order_envy", "health_inspector"]), max_size=3)


def new_cards(meals):
    copies, protects = st.integers(0, 8), {"protects": THREATS} if meals == "open" else {}
    meal_card = st.fixed_dictionaries({"copies": copies}, optional={"points": st.integers(-100, 100), **protects})
    action_card = st.fixed_dictionaries({"copies": copies, "effects": st.lists(EFFECTS, min_size=1, max_size=4)})
    return st.lists(meal_card | action_card, max_size=8).map(
        lambda cards: {f"new{n}": card for n, card in enumerate(cards)}
    )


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
        rules = resolve_rules(game, {"cards": draw(new_cards(rules["meals"]))}, rules)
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
