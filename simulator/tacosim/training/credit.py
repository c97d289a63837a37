"""How much better each decision of a game turned out than the network expected, and which ones to learn from."""

import numpy as np

from tacosim.compiler.intrinsics import call_at, clear, copy_start
from tacosim.compiler.routines import routine
from tacosim.engine import streams
from tacosim.engine.records import NOBODY, Record, side_of
from tacosim.training.experience import BYTES_BEFORE_OPTIONS, MOST_WAITING, OPTION_BYTES, ROOM

LAMBDA = 0.55  # of generalised advantage estimation, along each seat's own decisions
# A gradient costs more than a decision does, so only a share get one: mostly those that surprised.
LEAST_SURPRISE, FULL_SURPRISE = 0.025, 0.34


@routine
def advantage_of(experience: Record, place: int, won: float) -> float:
    """Call it for each decision in turn, from the game's last. An episode within a game has its own winner."""
    decision = experience.decisions[place]
    seat, outcome = decision.seat, won
    if experience.following[seat]:
        later = experience.decisions[experience.following[seat]]
        outcome = later.value + LAMBDA * experience.advantages[seat]
        if later.episode != decision.episode:
            outcome = (np.sign(later.lead - decision.lead) + 1) / 2
    experience.following[seat], experience.advantages[seat] = place, outcome - decision.value
    return outcome - decision.value


@routine
def give_credit(experience: Record, lesson: Record, state: Record) -> None:
    """Draw decisions to wait for learning. Each counts for as many as it stands for."""
    clear(experience.following)
    count = 0 if experience.count == ROOM else experience.count
    for place in range(count - 1, -1, -1):
        decision = experience.decisions[place]
        has_won = state.winner == side_of(state.teams, decision.seat)
        decision.won = 0.5 if state.winner == NOBODY and state.players > 1 else 1.0 if has_won else 0.0
        decision.advantage = advantage_of(experience, place, decision.won)
        chance = min(1.0, (abs(decision.advantage) + LEAST_SURPRISE) / FULL_SURPRISE)
        if streams.fraction(experience.sampling) < chance:
            decision.weight = 1 / chance
            size = BYTES_BEFORE_OPTIONS + decision.move_count * OPTION_BYTES
            copy_start(experience.waiting[experience.waiting_count], decision, size)
            experience.waiting_count += 1
            if experience.waiting_count == MOST_WAITING:
                call_at(lesson.learn, experience, 0, 0, 0)
    experience.count = 0
