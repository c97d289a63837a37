"""What a strategy script for any game may import: chance, playouts in sampled worlds, and master's judgement."""

from tacosim.engine import streams
from tacosim.engine.loop import CARDS_HELD, THIS_ROUND, USUAL_CHOICE, WHOLE_GAME, WON, ask_about_world
from tacosim.engine.records import CERTAIN, DRAWN_MOVE, MOVE_ODDS, WIN_ODDS, Move, View, code_of
from tacosim.jit.build import helper
from tacosim.jit.intrinsics import call_at

__all__ = [
    "Move",
    "View",
    "master_chance",
    "master_choice",
    "master_win_chance",
    "playout",
    "playout_choice",
    "playout_round",
    "random_below",
    "random_float",
    "sample_world",
    "world_hand",
]


@helper
def random_below(view: View, bound: int) -> int:
    """A whole number from 0 to `bound` - 1, from this player's own stream."""
    if not 1 <= bound < 2**31:
        raise ValueError("random_below needs a bound from 1 to 2**31 - 1")
    return streams.below(view._stream, bound)


@helper
def random_float(view: View) -> float:
    """A number from 0 up to 1, from this player's own stream."""
    return streams.fraction(view._stream)


@helper
def sample_world(view: View) -> int:
    """A number that names one way in which the hidden cards could lie, and all the luck to come."""
    return streams.bits(view._stream)


@helper
def world_hand(view: View, world: int, seat: int, card: int) -> int:
    """How many of `card` the player in `seat` holds in a sampled world."""
    if not (0 <= seat < view.players and 0 <= card < len(view.hand)):
        raise IndexError("world_hand needs a seat at the table and a card of the game")
    return ask_about_world(view, world, CARDS_HELD, seat << 8 | card)


@helper
def playout_choice(view: View) -> int:
    """The index, among the moves, of the one that the PLAYOUT strategy would make now."""
    return ask_about_world(view, sample_world(view), USUAL_CHOICE, 0)


@helper
def playout(view: View, world: int, move: Move) -> float:
    """Make `move` in a sampled world and play to the end: 1 for a win, 0 for a loss, 0.5 for a draw.

    With stakes, it gives the score.
    """
    return ask_about_world(view, world, WHOLE_GAME, code_of(move)) / WON


@helper
def playout_round(view: View, world: int, move: Move) -> float:
    """Play out as `playout` does, but only until the cards are dealt again. That is quicker, and less noisy."""
    return ask_about_world(view, world, THIS_ROUND, code_of(move)) / WON


@helper
def _ask_master(view: View, question: int) -> int:
    if view._inference.network == 0:
        raise RuntimeError(
            "master's helpers must be imported at the top of the script, and called from a plain function"
        )
    return call_at(view._inference.think, view._inference, question, 0, 0)


@helper
def master_choice(view: View) -> int:
    """The index of a move, drawn by master's chances from this player's own stream."""
    return _ask_master(view, DRAWN_MOVE)


@helper
def master_chance(view: View, move: Move) -> float:
    """How often master would make this move here, from 0 to 1."""
    _ask_master(view, MOVE_ODDS)
    inference = view._inference
    for index in range(inference.move_count):
        if code_of(view._moves[index]) == code_of(move):
            return int(inference.policy_weights[index]) / int(inference.policy_total)
    return 0.0


@helper
def master_win_chance(view: View) -> float:
    """Master's own estimate of its chance to win the game from here, among players like itself."""
    return _ask_master(view, WIN_ODDS) / CERTAIN
