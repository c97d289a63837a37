"""`value --detail pairs`: what a card gains from each other kind in the same opening hand."""

import math

from tacosim.render.findings import INTERVAL, Claim, Detail, Dots, Table, in_words, shown, star
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import in_deck
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats import hands
from tacosim.stats.estimates import holm
from tacosim.stats.hands import ANY_CARD, Hands
from tacosim.stats.tallies import Tallies
from tacosim.text import listed

AXIS = "Gain beyond their separate worth (percentage points)"
PAIRS_TOLD = 3


def tally(card: str, all_hands: Hands) -> Sums:
    alone = {each: all_hands.first(each) for each in (*all_hands.cards, ANY_CARD)}
    return {
        f"pair {other}": moments(*all_hands.first_two(card, other), *alone[card], *alone[other], *alone[ANY_CARD])
        for other in all_hands.cards
        if other != card
    }


def detail(plan: Plan, sums: Tallies, card: str) -> Detail:
    rules, titles = plan.arms[0].rules, plan.game.card_titles(plan.arms[0].rules)
    # Each card counts for a little more when two are taken from a finite deck than when one is.
    size = sum(plan.game.dealt_copies(rules).values())
    each = (size - 1) / max(size - 2, 1)
    others = [other for other in in_deck(plan.game, rules) if other != card]
    gains = {other: hands.contrast(sums.moments(f"pair {other}"), (1, -each, -each, 2 * each - 1)) for other in others}
    order = sorted(others, key=lambda other: math.inf if math.isnan(gains[other].value) else -gains[other].value)
    clear = dict(zip(order, holm([gains[other].p for other in order])))
    title = f"What {titles[card]} gains from another card in the opening hand"
    table, claims = Table("pairs", title, ("With", "Gain", INTERVAL, "")), []
    for other in order:
        row = {"card": card, "other": other, **gains[other].columns("gain"), "significant": clear[other]}
        table.add(row, titles[other], *shown(gains[other], signed=True), star(clear[other]))
        claims.append(Claim("pairs", {"other": other}, f"Together with {titles[other]}", gains[other], clear[other]))
    told = sorted(filter(clear.get, order), key=lambda other: -abs(gains[other].value))[:PAIRS_TOLD]
    sentence = f"No other card in the opening hand clearly changes what {titles[card]} is worth."
    if told:
        changes = listed([f"{in_words(gains[other], signed=True)} with {titles[other]}" for other in told])
        sentence = f"Beyond their separate worth, holding {titles[card]} gains {changes}."
    panel = Dots(
        "In one hand with",
        AXIS,
        [titles[other] for other in order],
        {"": [gains[other] for other in order]},
        reference=0,
    )
    return Detail(table, panel, [sentence], claims)
