"""Tacocat Spelled Backwards in plain words."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from tacosim.engine.game import ACTION, DEFENCE, GOOD, Face, Happening, Narrator, Place, Zone, spread_out
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Move, State, View
from tacosim.engine.tips import Measure, MoveKind, Vocabulary, field_at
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

ACTIONS = {
    getattr(records, name.upper()): name
    for name in (
        *("set_aside", "stop", "duel", "attack", "run", "defend", "sacrifice", "begin", "deal", "exchange"),
        *("draw", "stand", "duel_won", "duel_tied", "show", "round_won", "round_tied"),
    )
}
HAPPENINGS = {
    BEGIN: "\nA round is dealt on space {space}; {arrow}.",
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


def _listing(counts: Any) -> str:
    return _words(spread_out(counts))


def _arrow(seat: int, names: Sequence[str]) -> str:
    return "there is no arrow" if seat == NO_TARGET else f"the arrow points at {names[seat]}"


def narrate(happenings: Sequence[Happening], names: Sequence[str]) -> list[str]:
    lines = []
    for (action, seat), group in itertools.groupby(happenings, lambda each: (each.action, each.seat)):
        if action in HAPPENINGS:
            alike = list(group)
            name, won = ("", 0) if seat == NO_TARGET else (names[seat], alike[0].scores[seat])
            ranks = _words([happening.card for happening in alike])
            fields = {"space": alike[0].gauge, "arrow": _arrow(seat, names)}
            lines.append(HAPPENINGS[action].format(seat=name, cards=ranks, won=won, **fields))
    return lines


def describe_move(move: Move, names: Sequence[str]) -> str:
    ranks = [move.card + place * (move.action == RUN) for place in range(move.count)]
    return MOVES[move.action].format(_words(ranks))


def describe_table(view: View, names: Sequence[str], truth: State | None) -> list[str]:
    spaces = [
        f"[{size}]" if space == view.pawn else "#" if view.board.covered[space] else str(size)
        for space, size in enumerate(view.board.hand_size[: view.rules.spaces])
    ]
    aside = f" | set aside {_listing(view.set_aside)}" if any(view.set_aside) else ""
    other = f"{view.opponent_hand_size} hidden" if truth is None else _listing(truth.seats[1].hand)
    return [
        f"Board: {names[0]} < {' '.join(spaces)} > {names[1]}",
        f"{names[0]}: rounds won {view.rounds_won[0]} | hand {_listing(view.hand)}{aside}",
        f"{names[1]}: rounds won {view.rounds_won[1]} | hand {other}",
        f"Discards: {_listing(view.discards)}",
    ]


def describe_question(view: View, names: Sequence[str]) -> str:
    if view.phase == EXCHANGING:
        return f"You may set aside {view.exchange_left} more, to be replaced from the pile."
    if view.phase == ANSWERING:
        waiting = [view.attack_card - place * view.attack_step for place in range(1, view.attack_left)]
        question = f"How do you answer the {view.attack_card}?"
        return f"{question} Next: {_words(waiting)}." if waiting else question
    return "Which card do you duel with?" if view.phase == DUELLING else "What do you attack with?"


def opens_scene(state: State) -> bool:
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


NARRATOR = Narrator(
    actions=ACTIONS,
    gauge="pawn",
    narrate=narrate,
    describe_move=describe_move,
    describe_table=describe_table,
    describe_question=describe_question,
    opens_scene=opens_scene,
    faces={rank: _face(rank) for rank in CARDS.values()},
    places=places,
    card_of=lambda move: (move.card, move.card != NO_CARD),
    plots_gauge="The pawn's space (seat 0's goal is at -1)",
)


# What tips can speak of.

STAGES = {"In the first two rounds": "round <= 2", "In the later rounds": "round >= 3"}
DECISIONS = {
    "What to exchange": "exchange",
    "What to duel with": "duel",
    "How to attack": "attack",
    "How to answer": "answer",
}


def vocabulary(rules: Rules, players: int) -> Vocabulary:
    attacks, at = (ATTACK, RUN), functools.partial(field_at, records.VIEW)
    kinds = {
        "exchange": MoveKind("Exchange another card", "Exchange no more cards", [SET_ASIDE]),
        "duel": MoveKind("", "", [DUEL]),
        "attack": MoveKind("", "", attacks),
        "answer": MoveKind("", "", [DEFEND, SACRIFICE]),
        "defend": MoveKind("Defend", "Do not defend", [DEFEND]),
        "jumbo": MoveKind("Attack with a set or a run", "Attack with single cards", attacks, (), (), range(2, 13)),
        "run": MoveKind("Attack with a run", "Attack with no run", [RUN]),
    }
    spans = [
        (low, high)
        for low in range(1, 13)
        for high in range(low, 13)
        if low == 1 or high == 12 or (low <= 4 and 6 <= high <= 9)
    ]
    for name, verb, actions in (
        ("exchange", "Exchange", [SET_ASIDE]),
        ("duel", "Duel with", [DUEL]),
        ("attack", "Attack with", attacks),
        ("defend", "Defend with", [DEFEND]),
    ):
        for low, high in (span for span in spans if span != (1, 12)):
            cards = f"card from {low} to {high}" if low < high else str(low)
            kinds[f"{name} {low} to {high}"] = MoveKind(
                f"{verb} a {cards}",
                f"{verb} no {cards}" if low > 1 and high < 12 or name == "exchange" else "",
                actions,
                range(low, high + 1),
            )
    measures = {
        "hand_size": Measure([at("hand_size")], "you hold {} cards", (2, 3, 4, 5, 7)),
        "round": Measure([at("round_number")], "{} rounds have been dealt", (2,)),
        "attack_card": Measure([at("attack_card")], "the attacking card is {}", (3, 5, 7, 9)),
        "attack_left": Measure([at("attack_left")], "the attack has {} cards left", (1,)),
        "opponent_floor": Measure([at("opponent_floor")], "the other's last sacrifice was {}", (1, 2, 4)),
        **{
            f"held_{rank}": Measure(
                [at("hand", rank)],
                f"you hold {{}} cards of rank {rank}",
                (0, 1),
                f"you hold no {rank}",
                f"you hold a {rank}",
            )
            for rank in (1, 2, 12)
        },
    }
    return Vocabulary(kinds, measures, STAGES, DECISIONS)
