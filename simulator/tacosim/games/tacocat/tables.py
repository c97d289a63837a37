"""A table as a person describes it: in a file, or as a set position."""

from collections.abc import Mapping
from typing import Any

from tacosim.engine.cards import add_to_pile
from tacosim.engine.game import TableFormat
from tacosim.engine.records import NO_TARGET, State
from tacosim.engine.tables import Deck, Position, Section, TableError
from tacosim.errors import InputError
from tacosim.games.tacocat import sheet
from tacosim.games.tacocat.play import clear_round, gain, give_attack_to, open_round, set_table, turn_board
from tacosim.games.tacocat.state import ANSWERING, CARDS, EXCHANGING, RANK12, TITLES
from tacosim.houserules.settings import ListOf, Rules, Switch, Text, Whole, Word

# A table of Tacocat Spelled Backwards as one of its players describes it.

PARTS = ("decision", "hand", "pawn", "covered", "discards", "set_aside", "attack", "breached", "seat", "opponents")
OPPONENT_PARTS = ("name", "hand_size", "exchanged", "sacrificed")
DECISIONS = ("exchange", "duel", "attack", "answer")  # in the order of the phases
EXAMPLE = """\
# A table of Tacocat Spelled Backwards, as you see it. Fill it in, then: tacosim advise tacocat FILE
# A card is its rank. House rules go here too, such as: variant = "no-jumbo"
decision = "attack"  # "exchange", "duel", "attack" or "answer"
hand = [1, 5, 5, 9, 12]
pawn = 3  # its space, counted from your goal, where 0 is
covered = []  # spaces with a tile on them
discards = [8, 4, 10, 6]  # all the face-up cards of this round; others are taken to be unseen

# set_aside = [6]  # in an exchange: what you have already chosen to give up
# attack = [7, 7]  # for an answer: the attacking cards that you have yet to answer
# breached = true  # if you have already sacrificed a card to this attack

[[opponents]]
name = "Ana"
# exchanged = 2  # how many cards she exchanged; needed if you exchange after her
# sacrificed = 3  # her last sacrifice of this round
"""


def _deck(state: State) -> Deck:
    return Deck(state.rules.deck, {rank: (TITLES[key], key, str(rank)) for key, rank in CARDS.items()})


def _opponent(table: Section) -> Section:
    listed = table.names("opponents") or [{}]
    if len(listed) > 1:
        raise InputError(f"The table has {len(listed)} opponents, and this game is for two. Keep one.")
    return Section(listed[0], OPPONENT_PARTS, "the opponent", "opponents.0.")


def player_names(parts: Mapping[str, Any]) -> list[str]:
    return ["me", _opponent(Section(parts, PARTS)).read("name", Text(40, "a name"), "the opponent")]


def _set_board(state: State, table: Section) -> None:
    set_table(state, 0)
    if table.count("seat", 0, 1):
        state.boards[0] = state.boards[1]
    last = int(state.rules.spaces) - 1
    state.rounds, state.pawn = 1, table.count("pawn", last // 2, last)
    for space in table.read("covered", ListOf(Whole(0, last), 0, last), []):
        if space == state.pawn or not state.rules.tiles:
            raise TableError(
                f"Space {space} cannot be covered: the pawn is on it, or these rules have no tiles.", "covered"
            )
        state.boards[0].covered[space] = True
    turn_board(state)
    clear_round(state)


def _set_attack(state: State, table: Section, attack: list[int]) -> None:
    ranks = sorted(attack, reverse=True)
    step = ranks[0] - ranks[1] if len(ranks) > 1 else 0
    if not ranks or step > 1 or ranks != [ranks[0] - step * place for place in range(len(ranks))]:
        raise TableError("The cards that you have yet to answer must be one card, a set or a run.", "attack")
    state.attack_card, state.attack_left, state.attack_step = ranks[0], len(ranks), step
    state.breached = table.read("breached", Switch(), False)
    if not state.rules.jumbo_attacks and (len(ranks) > 1 or state.breached):
        raise TableError("Under these rules an attack is one card, which you have not yet answered.", "attack")


def _check_exchange(state: State, opponent: Section) -> None:
    me, other = state.seats[0], state.seats[1]
    dealt = state.boards[0].hand_size[state.pawn]
    if not state.rules.exchange:
        raise TableError("These rules have no exchange.", "decision")
    if me.hand_size + me.set_aside_count != dealt:
        held = me.hand_size + me.set_aside_count
        raise TableError(f"You have {held} cards, with those set aside, but the pawn's space deals {dealt}.", "hand")
    if state.arrow == 1 and opponent.count("exchanged", None, dealt) <= me.set_aside_count:
        raise TableError(
            "There is nothing to decide: you may not exchange more cards than your opponent did.",
            "opponents.0.exchanged",
        )
    if state.pile_size < me.set_aside_count + me.hand_size + other.hand_size * (state.arrow != 1):
        raise TableError("The face-up cards leave too few in the pile for the exchange.", "discards")


def arrange(state: State, rules: Rules, parts: Mapping[str, Any]) -> None:
    table, me, other = Section(parts, PARTS), state.seats[0], state.seats[1]
    opponent = _opponent(table)
    deck = _deck(state)
    _set_board(state, table)
    state.decider = 0
    state.phase = DECISIONS.index(table.read("decision", Word(DECISIONS), "answer" if "attack" in table else None))
    for key, phase in (("set_aside", EXCHANGING), ("attack", ANSWERING)):
        if table.names(key) and state.phase != phase:
            raise InputError(f'{key} goes with decision = "{DECISIONS[phase]}". Remove it, or change the decision.')
    for card in deck.take_all(table, "hand"):
        gain(state, 0, card)
    for card in deck.take_all(table, "set_aside"):
        me.set_aside[card] += 1
        me.set_aside_count += 1
    attack = deck.take_all(table, "attack")
    for card in (*attack, *deck.take_all(table, "discards")):
        state.discards[card] += 1
    if state.phase == ANSWERING:
        _set_attack(state, table, attack)
    size = int(me.hand_size + me.set_aside_count) - len(attack)
    if not 1 + (not attack) <= size <= state.boards[0].hand_size[state.pawn]:
        dealt = state.boards[0].hand_size[state.pawn]
        cause = f"You hold {me.hand_size} cards. The pawn's space deals {dealt}, and one is kept for the showdown."
        raise TableError(cause, "hand")
    if opponent.count("hand_size", size) != size:
        raise InputError(f"hand_size of the opponent must be {size}: both hands shrink together. Count again.")
    other.hand_size, other.exchanged = size, opponent.count("exchanged", 0, RANK12)
    other.floor = opponent.read("sacrificed", Whole(1, RANK12), 1)
    if sum(copies for rank, copies in deck.left.items() if rank >= other.floor) < size:
        raise TableError(f"The face-up cards leave too few for the opponent's {size}.", "discards")
    state.pile_size = deck.left.total() - size
    if state.phase == EXCHANGING:
        other.has_chosen = state.arrow not in (0, NO_TARGET)
        _check_exchange(state, opponent)


TABLE_FORMAT = TableFormat(PARTS, player_names, arrange, EXAMPLE, sheet.groups, sheet.prompt, sheet.record)


# Starting a game from a set position.


def set_position(state: State, rules: Rules, parts: Mapping[str, Any]) -> None:
    """A round's start or, with `to_play`, an attack. Cards that are not named lie under the pile."""
    position = Position(parts, ("hands", "discards", "pile", "pawn", "to_play"), _deck(state), state)
    set_table(state, int(state.deal_key))
    state.rounds = 1
    state.pawn = position.count("pawn", int(state.pawn), state.rules.spaces - 1)
    clear_round(state)
    hands = position.cards_by_seat("hands")
    if len(hands[0]) != len(hands[1]) or not 2 <= len(hands[0]) <= 12:
        raise InputError("Both hands of a position need the same number of cards, from 2 to 12.")
    for seat, hand in enumerate(hands):
        for card in hand:
            gain(state, seat, card)
    for card in position.cards("discards"):
        state.discards[card] += 1
    top = position.cards("pile")
    for card, copies in position.deck.left.items():
        add_to_pile(state, card, copies)
    position.stack(top)
    if "to_play" in parts:
        give_attack_to(state, position.count("to_play", 0, 1))
    elif state.rules.exchange and state.pile_size < 2 * len(hands[0]):
        raise InputError("The pile is too small for both exchanges. Discard fewer cards, or give to_play.")
    else:
        open_round(state)
