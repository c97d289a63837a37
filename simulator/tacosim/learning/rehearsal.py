"""The coach's playouts. Each seat has a strategy of its own, and some follow the lines that a search has found."""

from collections.abc import Callable

from tacosim.compiler.intrinsics import call_at, clear, scramble
from tacosim.compiler.routines import EntryPoint, routine
from tacosim.engine.game import Engine, Game, once_for_each_engine
from tacosim.engine.job import job_record
from tacosim.engine.loop import NO_CHOICE, THREE_INTEGERS, WAITING, find_move, take_seat
from tacosim.engine.playouts import SET_TABLE
from tacosim.engine.records import Record
from tacosim.learning.search import key_of
from tacosim.learning.tree import most_visited, slot_of, tree_at

TRUSTED_VISITS = 12  # at a node that the search met less often, the network knows better


@routine
def next_choice(job: Record, tree: Record, path_key: int) -> int:
    table = job.playout_table
    seat = table.state.decider
    if tree.node_count and tree.followers >> seat & 1:
        node = tree.slots[slot_of(tree, key_of(job, path_key))]
        if node and tree.nodes[node].visits >= TRUSTED_VISITS:
            return most_visited(tree, tree.nodes[node])
    choice = find_move(table, call_at(job.entrants[seat].playout.decide, table.views[seat], table.move_count, 0, 0))
    if choice == NO_CHOICE:
        raise ValueError("it returned a move that is not legal")
    return choice


def _rehearse(engine: Engine) -> Callable[..., int]:
    reasons_met = engine.reasons_met

    def rehearse(job: Record, world: int, tree_address: int, choice: int) -> int:
        """Play a move out. The lowest bit says whether it won, and the others are the game's reasons."""
        job.playout_count = 0
        call_at(job.playouts, job, world, SET_TABLE, 0)
        table, path_key = job.playout_table, choice
        table.state.one_round = False
        for seat in range(table.state.players):
            take_seat(table, seat, job.entrants[seat].playout, world)
        clear(table.deciders)  # so that the loop hands each decision back
        table.moves[choice] = job.table.moves[choice]
        while call_at(job.play_on, table, choice, 0, 0) == WAITING:
            choice = next_choice(job, tree_at(tree_address), path_key)
            path_key = scramble(path_key, table.moves[choice])
        return int(table.state.winner == 0) | reasons_met(table.state) << 1

    return rehearse


@once_for_each_engine
def rehearse(game: Game) -> EntryPoint:
    return EntryPoint(
        _rehearse(game.engine), (job_record(game.engine), *THREE_INTEGERS), f"{game.engine.name} rehearse"
    )
