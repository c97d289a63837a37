"""What tips can speak of."""

import functools

from tacosim.engine.tips import Measure, MoveKind, Vocabulary, field_at
from tacosim.games.tacocat import state as records
from tacosim.games.tacocat.state import (
    ATTACK,
    DEFEND,
    DUEL,
    RUN,
    SACRIFICE,
    SET_ASIDE,
)
from tacosim.houserules.settings import Rules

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
