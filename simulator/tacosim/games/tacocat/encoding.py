"""A view as a network's inputs, and each move as one of its actions."""

from typing import Any

from tacosim.engine.cards import kinds_in
from tacosim.engine.encoding import (
    Encoding,
    Layout,
    at_least_names,
    at_most_names,
    bit_of,
    entry_names,
    one_of_names,
    put_at_least,
    put_flag,
    put_one_of,
    put_plane,
    put_signed,
    signed_names,
)
from tacosim.engine.records import Move, View
from tacosim.games.tacocat import codes
from tacosim.games.tacocat.codes import CARDS, KINDS
from tacosim.jit.bits import at_least, lowest_bit
from tacosim.jit.build import routine
from tacosim.rules.settings import Rules

# A name for each of the bits and action numbers of encoding.py, in their order.

LONGEST_ATTACK = 11
RANK_NAMES = ["rank0 (unused)", *CARDS]
TABLE = [
    *(f"phase: {phase}" for phase in ("exchanging", "duelling", "attacking", "answering")),
    *at_most_names("my hand size", (2, 3, 4, 5, 6, 7, 8, 10)),
    *one_of_names("the opponent's hand size", 1, 10),
    *at_least_names("cards that I may still exchange", (1, 2, 3, 4, 6)),
    *at_least_names("cards set aside", (1, 2, 3, 4, 5, 7)),
    *at_least_names("cards that the opponent exchanged", (1, 2, 3, 4, 5, 7)),
    "the arrow is mine",
    "the arrow is the opponent's",
    "there is no arrow",
    *one_of_names("cards dealt on this space", 3, 10),
    *at_least_names("attacking cards left", (2, 3, 4)),
    "the attack is a run",
    "I have sacrificed to this attack",
    "rules: no exchange",
    "rules: no jumbo attacks",
    "rules: must defend",
    "rules: no tiles",
    *at_least_names("rounds that I have won", (1, 2, 3)),
    *at_least_names("rounds that the opponent has won", (1, 2, 3)),
    *signed_names("spaces from the centre, away from my goal", (1, 2, 3, 4)),
    "I hold more cards than the opponent",
]
PLANES = [
    *at_least_names("{card} in my hand", (1, 2, 3)),
    *at_most_names("{card} out of sight", range(4)),
    "{card} is my lowest card",
    "{card} is my second lowest card",
    "{card} attacks me",
    "{card} is below the opponent's lowest",
    "{card} is the highest that the opponent can hold",
    "{card} is set aside",
]
ACTION_PLANES = [
    *("set {card} aside", "duel with {card}", "defend with {card}", "sacrifice {card}", "attack with {card}"),
    *(f"attack with {copies} of {{card}}" for copies in range(2, LONGEST_ATTACK + 1)),
    *(f"attack with a run of {length} from {{card}}" for length in range(3, LONGEST_ATTACK + 1)),
]


def input_names(rules: Rules, players: int) -> list[str]:
    return entry_names(RANK_NAMES, players, TABLE, PLANES)


def action_names(rules: Rules, players: int) -> list[str]:
    return entry_names(RANK_NAMES, players, ["stop exchanging"], ACTION_PLANES)


# Tacocat Spelled Backwards as a learner sees it. Each round is an episode, since only winning it matters.

SINGLE_PLANES = 4  # set aside, duel, defend and sacrifice; then attacks by their size, and runs by theirs
INPUTS = Layout(table=74, planes=13)
ACTIONS = Layout(table=1, planes=SINGLE_PLANES + 2 * LONGEST_ATTACK - 2)


@routine
def encode_table(view: View, words: Any) -> int:
    set_aside = 0
    for rank in range(KINDS):
        set_aside += view.set_aside[rank]
    place = put_one_of(words, 0, view.phase, 4)
    place = put_at_least(words, place, -view.hand_size, (-2, -3, -4, -5, -6, -7, -8, -10))
    place = put_one_of(words, place, view.opponent_hand_size - 1, 10)
    place = put_at_least(words, place, view.exchange_left, (1, 2, 3, 4, 6))
    place = put_at_least(words, place, set_aside, (1, 2, 3, 4, 5, 7))
    place = put_at_least(words, place, view.opponent_exchanged, (1, 2, 3, 4, 5, 7))
    place = put_one_of(words, place, view.arrow, 3)
    place = put_one_of(words, place, view.board.hand_size[max(0, min(view.pawn, len(view.board.hand_size) - 1))] - 3, 8)
    place = put_at_least(words, place, view.attack_left, (2, 3, 4))
    place = put_flag(words, place, view.attack_step)
    place = put_flag(words, place, view.breached)
    place = put_flag(words, place, not view.rules.exchange)
    place = put_flag(words, place, not view.rules.jumbo_attacks)
    place = put_flag(words, place, view.rules.must_defend)
    place = put_flag(words, place, not view.rules.tiles)
    place = put_at_least(words, place, view.rounds_won[0], (1, 2, 3))
    place = put_at_least(words, place, view.rounds_won[1], (1, 2, 3))
    place = put_signed(words, place, view.pawn - view.rules.spaces // 2, (1, 2, 3, 4))
    return put_flag(words, place, view.hand_size > view.opponent_hand_size)


@routine
def encode(view: View, kinds: int, players: int, stage: int, words: Any) -> int:
    place = encode_table(view, words)
    for copies in range(1, 4):
        place = put_plane(words, place, at_least(view.hand, copies), KINDS)
    for copies in range(4):
        scarce = 0
        for rank in range(1, KINDS):
            unseen = view.rules.deck[rank] - view.hand[rank] - view.set_aside[rank] - view.discards[rank]
            scarce |= int(unseen <= copies) << rank
        place = put_plane(words, place, scarce, KINDS)
    held = kinds_in(view.hand)
    lowest = bit_of(lowest_bit(held | 1 << KINDS))
    after_lowest = held & ~lowest | at_least(view.hand, 2) & lowest
    place = put_plane(words, place, lowest, KINDS)
    place = put_plane(words, place, bit_of(lowest_bit(after_lowest | 1 << KINDS)), KINDS)
    place = put_plane(words, place, bit_of(view.attack_card), KINDS)
    place = put_plane(words, place, bit_of(view.opponent_floor) - 1, KINDS)
    place = put_plane(words, place, bit_of(view.opponent_ceiling), KINDS)
    return put_plane(words, place, kinds_in(view.set_aside), KINDS)


@routine
def action_of(move: Move, kinds: int) -> int:
    action = move.action
    if action == codes.STOP:
        return 0
    if action == codes.ATTACK:
        plane = SINGLE_PLANES + int(move.count) - 1
    elif action == codes.RUN:
        plane = SINGLE_PLANES + LONGEST_ATTACK + int(move.count) - 3
    else:
        plane = 0 if action == codes.SET_ASIDE else 1 if action == codes.DUEL else 2 if action == codes.DEFEND else 3
    return 1 + plane * KINDS + int(move.card)


@routine
def episode_of(view: View) -> tuple[int, int]:
    return int(view.round_number), int(view.rounds_won[0] - view.rounds_won[1])


ENCODING = Encoding(
    inputs=[INPUTS],
    actions=ACTIONS,
    encode=encode,
    action_of=action_of,
    episode_of=episode_of,
    kinds=lambda rules: ["", *CARDS],
    input_names=input_names,
    action_names=action_names,
)
