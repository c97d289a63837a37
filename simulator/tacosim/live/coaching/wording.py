"""The coach's sentences. Each figure in them was measured in playouts."""

import math

from tacosim.engine.narrator import Reason
from tacosim.live.coaching.evidence import Playouts
from tacosim.live.telling import Decision
from tacosim.render.findings import listed_briefly
from tacosim.stats.estimates import Estimate

SMALL, LARGE = 0.03, 0.10  # differences in the chance to win
# A reason that names a card tells more than one that nearly says who wins, and one with a lesson tells most.
VAGUE_WEIGHT, LESSON_WEIGHT = 0.2, 3


def at_most(difference: float) -> str:
    count = math.ceil(100 * difference)
    return f"{count} percentage points" if count > 1 else "a percentage point"


def about(chance: Estimate) -> str:
    return f"{chance.value:.0%} ({chance.low:.0%} to {chance.high:.0%})"


def why(decision: Decision, played: Playouts, move: int, other: int) -> list[str]:
    """The reason that best explains why a move beats another, if the playouts show one."""

    def teaches(reason: Reason) -> bool:
        return bool(reason.lesson) and decision.spent[other] == reason.kept != decision.spent[move]

    def weight(number: int) -> float:
        reason = decision.reasons[number]
        factor = LESSON_WEIGHT if teaches(reason) else VAGUE_WEIGHT if reason.is_vague else 1
        return factor * played.explained(move, other, number, len(decision.reasons))

    best = max(decision.reasons, key=weight, default=None)
    if best is None or weight(best) <= 0:
        return []
    reason = decision.reasons[best]
    own, others = (played.came_true(each, best).mean() for each in (move, other))
    lesson = f"{reason.lesson} With this move, " if teaches(reason) else "with this move, "
    return [f"Why: {lesson}{reason.text} in {own:.0%} of games, against {others:.0%} after {decision.quoted(other)}."]


def _how_much(lead: Estimate) -> str:
    return "It matters a little" if lead.value < SMALL else "It matters" if lead.value < LARGE else "It matters a lot"


def _stakes(decision: Decision, played: Playouts, choice: int, newcomers: int | None) -> list[str]:
    equals = played.as_good_as_best()
    behind = [move for move in played.order() if move not in equals and played.lead(choice, move).low > 0]
    if newcomers in behind:
        other, whose = newcomers, "a newcomer's move"
    elif behind and len(equals) == 1:
        other, whose = behind[0], "the next best move"
    else:
        leads = [played.lead(choice, move) for move in equals if move != choice]
        gap = max((max(lead.high, -lead.low) for lead in leads), default=0)
        return [f"The choice is close: the best moves are within {at_most(gap)} of this one."]
    weight, chance = _how_much(played.lead(choice, other)), played.chance(other).value
    stakes = f"{weight}: {whose}, {decision.quoted(other)}, wins {chance:.0%}."
    return [stakes, *why(decision, played, choice, other)]


def advice(decision: Decision, survey: Playouts, final: Playouts, choice: int, newcomers: int | None) -> list[str]:
    """`survey` tried every move, and `final` those that were worth a closer look."""
    name, chance = decision.quoted(choice), about(final.chance(choice))
    if len(survey.moves) == 1:
        return [f"Your only move is {name}, which wins {chance}."]
    outcomes = {int(won) for played in (survey, final) for move in played.moves for won in set(played.wins(move))}
    if len(outcomes) == 1:
        verb, state = ("wins", "won") if 1 in outcomes else ("loses", "lost")
        return [
            f"Every move {verb}, in each of {survey.worlds:,} playouts.",
            f"The game looks {state} whatever you do, so make the natural move: {name}.",
        ]
    others = [decision.quoted(move) for move in final.as_good_as_best() if move != choice]
    verdict = f"Best: {name}, which wins {chance}."
    if others:
        verdict = f"Natural: {name}, which wins {chance}. It cannot be told apart from {listed_briefly(others, 2)}."
    return [verdict, *_stakes(decision, final, choice, newcomers)]
