"""Tacocat Spelled Backwards in plain words."""

import functools
import itertools
from collections import Counter
from collections.abc import Sequence

from tacosim.engine.game import ACTION, DEFENCE, GOOD, Face, Happening, Narrator, Place, Zone, spread_out
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Move, State, View
from tacosim.games.tacocat import state as records
from tacosim.games.tacocat.state import (
    ANSWERING,
    ATTACK,
    ATTACKING,
    BEGIN,
    CARDS,
    DEFEND,
    DRAW,
    DUEL,
    DUEL_TIED,
    DUEL_WON,
    DUELLING,
    EXCHANGE,
    EXCHANGING,
    ROUND_TIED,
    ROUND_WON,
    RUN,
    SACRIFICE,
    SET_ASIDE,
    SHOW,
    STAND,
    STOP,
)
from tacosim.houserules.settings import Rules

HOW_TO_PLAY = """\
Pull the pawn to your end of the board. You win a round by ending it with the lower last card.

First you may swap some cards, and then a duel decides who attacks. Answer an attack with a card at least as high, and \
you attack next. Otherwise you give up your lowest card. So you need high cards to protect one low card."""
ACTIONS = {
    getattr(records, name.upper()): name
    for name in (
        *("set_aside", "stop", "duel", "attack", "run", "defend", "sacrifice", "begin", "deal", "exchange"),
        *("draw", "stand", "duel_won", "duel_tied", "show", "round_won", "round_tied"),
    )
}
HAPPENINGS = {
    BEGIN: "\nThe pawn's space deals {size} cards each; {arrow}.",
    EXCHANGE: "{seat} discards {cards}.",
    DRAW: "{seat} draws {cards}.",
    STAND: "{seat} exchanges nothing.",
    DUEL: "{seat} duels with {cards}.",
    DUEL_WON: "{seat} wins the duel.",
    DUEL_TIED: "The duel is tied.",
    ATTACK: "{seat} attacks with {cards}.",
    DEFEND: "{seat} defends with {cards}.",
    SACRIFICE: "{seat} sacrifices {cards}.",
    SHOW: "{seat} shows {cards}.",
    ROUND_WON: "{seat} wins the round, and has won {won}.",
    ROUND_TIED: "A tie on the centre moves nothing.",
}
MOVES = {
    SET_ASIDE: "set aside {}",
    STOP: "stop exchanging",
    DUEL: "duel with {}",
    ATTACK: "attack with {}",
    RUN: "attack with {}",
    DEFEND: "defend with {}",
    SACRIFICE: "sacrifice {}",
}


def _words(ranks: Sequence[int]) -> str:
    return f"{len(ranks)} hidden" if UNKNOWN in ranks else " ".join(map(str, ranks)) or "none"


def _arrow(seat: int, names: Sequence[str]) -> str:
    return "there is no arrow" if seat == NO_TARGET else f"the arrow points at {names[seat]}"


def narrate(board: Sequence[int], happenings: Sequence[Happening], names: Sequence[str]) -> list[str]:
    lines = []
    for (action, seat), group in itertools.groupby(happenings, lambda each: (each.action, each.seat)):
        if action in HAPPENINGS:
            alike = list(group)
            name, won = ("", 0) if seat == NO_TARGET else (names[seat], alike[0].scores[seat])
            ranks = _words([happening.card for happening in alike])
            fields = {"size": board[alike[0].gauge] if action == BEGIN else 0, "arrow": _arrow(seat, names)}
            lines.append(HAPPENINGS[action].format(seat=name, cards=ranks, won=won, **fields))
    return lines


def describe_move(move: Move, names: Sequence[str]) -> str:
    ranks = [move.card + place * (move.action == RUN) for place in range(move.count)]
    return MOVES[move.action].format(_words(ranks))


def describe_question(view: View, names: Sequence[str]) -> str:
    if view.phase == EXCHANGING:
        return f"You may set aside {view.exchange_left} more, to be replaced from the pile."
    if view.phase == ANSWERING:
        waiting = [view.attack_card - place * view.attack_step for place in range(1, view.attack_left)]
        question = f"How do you answer the {view.attack_card}?"
        return f"{question} Next: {_words(waiting)}." if waiting else question
    return "Which card do you duel with?" if view.phase == DUELLING else "What do you attack with?"


def opens_scene(state: State, is_new_turn: bool) -> bool:
    untouched = not any(player.has_chosen or player.set_aside_count for player in state.seats)
    return state.phase == ATTACKING or (untouched and state.phase != ANSWERING)


def _face(rank: int) -> Face:
    text, family = "Middling: weak in fights and at the end.", DEFENCE
    if rank <= 3:
        text, family = "Low: the lower last card takes the round.", GOOD
    elif rank >= 8:
        text, family = "High: it wins duels, and stops attacks.", ACTION
    return Face(str(rank), text, str(rank), family)


def places(view: View, names: Sequence[str], truth: State | None) -> list[Place]:
    hands = spread_out(view.hand), spread_out([] if truth is None else truth.seats[1].hand, view.opponent_hand_size)
    aside = [Zone("set aside", spread_out(view.set_aside))] if any(view.set_aside) else []
    seats = [
        Place(name, [("rounds won", str(won))], [*zones, Zone("hand", hand, is_hand=True)])
        for name, won, hand, zones in zip(names, view.rounds_won, hands, (aside, []))
    ]
    spaces = [
        "✕" if view.board.covered[space] else str(view.board.hand_size[space]) for space in range(view.rules.spaces)
    ]
    facts = [("a tie goes to", "nobody" if view.arrow == NO_TARGET else names[view.arrow])]
    attack = [view.attack_card - place * view.attack_step for place in range(view.attack_left)]
    zones = [*([Zone("to answer", attack)] if attack else []), Zone("discards", spread_out(view.discards))]
    return [*seats, Place("Table", facts, zones, [names[0], *spaces, names[1]], view.pawn + 1)]


def deed(view: View, move: Move, names: Sequence[str]) -> str:
    hand, spent = spread_out(view.hand), [move.card + place * (move.action == RUN) for place in range(move.count)]
    left = sorted((Counter(hand) - Counter(spent)).elements())
    keeping = f", and keeps your {left[0]} for the showdown" if left else ""
    deeds = {
        SET_ASIDE: f"It swaps your {move.card} for a new card{keeping}",
        STOP: f"It keeps the hand that you have, whose lowest card is {hand[0] if hand else 0}",
        DUEL: f"It spends your {move.card} on the duel{keeping}",
        DEFEND: f"It stops the {view.attack_card} with your {move.card}{keeping}",
        SACRIFICE: f"It gives up your {move.card}, and saves your higher cards for later fights",
    }
    attack = f"It makes {names[1]} match your {max(spent, default=0)}, or else give up a low card{keeping}"
    return f"{deeds.get(move.action, attack)}."


def narrator(rules: Rules) -> Narrator:
    return Narrator(
        actions=ACTIONS,
        gauge="pawn",
        narrate=functools.partial(narrate, rules["board"]),
        describe_move=describe_move,
        describe_question=describe_question,
        opens_scene=opens_scene,
        faces={rank: _face(rank) for rank in CARDS.values()},
        places=places,
        card_of=lambda move: (move.card, move.card != NO_CARD),
        deed=deed,
        plots_gauge="The pawn's space (seat 0's goal is at -1)",
    )
