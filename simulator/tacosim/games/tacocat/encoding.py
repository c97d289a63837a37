"""A view as a network's inputs, and each move as one of its actions."""

from typing import Any

from tacosim.engine.cards import kinds_in
from tacosim.engine.encoding import (
    Block,
    Encoding,
    Layout,
    bit_of,
    entry_names,
    put_at_least,
    put_at_most,
    put_flag,
    put_one_of,
    put_plane,
    put_signed,
)
from tacosim.engine.records import Move, View, blank
from tacosim.games.tacocat import state
from tacosim.games.tacocat.state import CARDS, KINDS, VIEW
from tacosim.houserules.settings import Rules
from tacosim.jit.bits import at_least, lowest_bit
from tacosim.jit.build import routine

LONGEST_ATTACK = 11
RANK_NAMES = ["rank0 (unused)", *CARDS]
IN_MY_HAND = tuple(f"{{card}} in my hand >= {copies}" for copies in (1, 2, 3))
OUT_OF_SIGHT = tuple(f"{{card}} out of sight <= {copies}" for copies in range(4))
ACTION_PLANES = [
    *("set {card} aside", "duel with {card}", "defend with {card}", "sacrifice {card}", "attack with {card}"),
    *(f"attack with {copies} of {{card}}" for copies in range(2, LONGEST_ATTACK + 1)),
    *(f"attack with a run of {length} from {{card}}" for length in range(3, LONGEST_ATTACK + 1)),
]


def action_names(rules: Rules, players: int) -> list[str]:
    return entry_names(RANK_NAMES, players, ["stop exchanging"], ACTION_PLANES)


# Tacocat Spelled Backwards as a learner sees it. Each round is an episode, since only winning it matters.

SINGLE_PLANES = 4  # set aside, duel, defend and sacrifice; then attacks by their size, and runs by theirs
ACTIONS = Layout(table=1, planes=SINGLE_PLANES + 2 * LONGEST_ATTACK - 2)


@routine
def encode_table(view: View, words: Any) -> int:
    set_aside = 0
    for rank in range(KINDS):
        set_aside += view.set_aside[rank]
    place = put_one_of(words, 0, view.phase, 4, "phase: exchanging|phase: duelling|phase: attacking|phase: answering")
    place = put_at_most(words, place, view.hand_size, (2, 3, 4, 5, 6, 7, 8, 10), "my hand size")
    place = put_one_of(words, place, view.opponent_hand_size, 10, "the opponent's hand size", 1)
    place = put_at_least(words, place, view.exchange_left, (1, 2, 3, 4, 6), "cards that I may still exchange")
    place = put_at_least(words, place, set_aside, (1, 2, 3, 4, 5, 7), "cards set aside")
    place = put_at_least(words, place, view.opponent_exchanged, (1, 2, 3, 4, 5, 7), "cards that the opponent exchanged")
    place = put_one_of(words, place, view.arrow, 3, "the arrow is mine|the arrow is the opponent's|there is no arrow")
    place = put_one_of(
        words,
        place,
        view.board.hand_size[max(0, min(view.pawn, len(view.board.hand_size) - 1))],
        8,
        "cards dealt on this space",
        3,
    )
    place = put_at_least(words, place, view.attack_left, (2, 3, 4), "attacking cards left")
    place = put_flag(words, place, view.attack_step, "the attack is a run")
    place = put_flag(words, place, view.breached, "I have sacrificed to this attack")
    place = put_flag(words, place, not view.rules.exchange, "rules: no exchange")
    place = put_flag(words, place, not view.rules.jumbo_attacks, "rules: no jumbo attacks")
    place = put_flag(words, place, view.rules.must_defend, "rules: must defend")
    place = put_flag(words, place, not view.rules.tiles, "rules: no tiles")
    place = put_at_least(words, place, view.rounds_won[0], (1, 2, 3), "rounds that I have won")
    place = put_at_least(words, place, view.rounds_won[1], (1, 2, 3), "rounds that the opponent has won")
    place = put_signed(
        words, place, view.pawn - view.rules.spaces // 2, (1, 2, 3, 4), "spaces from the centre, away from my goal"
    )
    return put_flag(words, place, view.hand_size > view.opponent_hand_size, "I hold more cards than the opponent")


@routine
def encode(view: View, kinds: int, players: int, stage: int, words: Any) -> int:
    place = encode_table(view, words)
    for copies in range(1, 4):
        place = put_plane(words, place, at_least(view.hand, copies), KINDS, IN_MY_HAND[copies - 1])
    for copies in range(4):
        scarce = 0
        for rank in range(1, KINDS):
            unseen = view.rules.deck[rank] - view.hand[rank] - view.set_aside[rank] - view.discards[rank]
            scarce |= int(unseen <= copies) << rank
        place = put_plane(words, place, scarce, KINDS, OUT_OF_SIGHT[copies])
    held = kinds_in(view.hand)
    lowest = bit_of(lowest_bit(held | 1 << KINDS))
    after_lowest = held & ~lowest | at_least(view.hand, 2) & lowest
    place = put_plane(words, place, lowest, KINDS, "{card} is my lowest card")
    place = put_plane(
        words, place, bit_of(lowest_bit(after_lowest | 1 << KINDS)), KINDS, "{card} is my second lowest card"
    )
    place = put_plane(words, place, bit_of(view.attack_card), KINDS, "{card} attacks me")
    place = put_plane(words, place, bit_of(view.opponent_floor) - 1, KINDS, "{card} is below the opponent's lowest")
    place = put_plane(
        words, place, bit_of(view.opponent_ceiling), KINDS, "{card} is the highest that the opponent can hold"
    )
    return put_plane(words, place, kinds_in(view.set_aside), KINDS, "{card} is set aside")


@routine
def action_of(move: Move, kinds: int) -> int:
    action = move.action
    if action == state.STOP:
        return 0
    if action == state.ATTACK:
        plane = SINGLE_PLANES + int(move.count) - 1
    elif action == state.RUN:
        plane = SINGLE_PLANES + LONGEST_ATTACK + int(move.count) - 3
    else:
        plane = 0 if action == state.SET_ASIDE else 1 if action == state.DUEL else 2 if action == state.DEFEND else 3
    return 1 + plane * KINDS + int(move.card)


@routine
def episode_of(view: View) -> tuple[int, int]:
    return int(view.round_number), int(view.rounds_won[0] - view.rounds_won[1])


INPUTS = Block(lambda players, words: encode(blank(VIEW), KINDS, players, 0, words))
ENCODING = Encoding(
    inputs=[INPUTS.layout],
    actions=ACTIONS,
    encode=encode,
    action_of=action_of,
    episode_of=episode_of,
    kinds=lambda rules: ["", *CARDS],
    input_names=lambda rules, players: INPUTS.names(RANK_NAMES, players),
    action_names=action_names,
)
