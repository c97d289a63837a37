"""A tree search that the network guides, over what each player knows.

Every simulation takes place in a world sampled from the searcher's view. A node is a path of moves together with the
deciding seat's encoded view. Where many worlds are possible, opponents' nodes are seldom met twice, and they play as
the network does. Where few are, they find their best replies.
"""

from collections.abc import Callable

import numpy as np

from tacosim.compiler.intrinsics import address_of, call_at, clear, scramble
from tacosim.compiler.routines import EntryPoint, helper, routine
from tacosim.engine.game import Game, once_for_each_engine
from tacosim.engine.job import job_record
from tacosim.engine.loop import THREE_INTEGERS, WAITING
from tacosim.engine.playouts import SEARCH, SET_TABLE, ask_about_world
from tacosim.engine.records import INPUTS_ALONE, NOBODY, Record, View, side_of
from tacosim.learning.network import network_at
from tacosim.learning.tree import (
    DEEPEST,
    NEW_NODES,
    ROOT,
    TREE,
    back_up,
    find_node,
    is_full,
    most_promising,
    most_visited,
    plant,
    share_out,
    tree_at,
    win_rate,
)
from tacosim.toolkit import master_choice, sample_world

TREE_WORDS = TREE.itemsize // 8
SURE_VISITS, SURE_WIN = 20, 0.98  # a move that wins so often ends the search
LEAST_GAIN = 0.02  # for which it leaves the network's move, which keeps that mixed and natural
NO_DOUBT = 0.98  # before the last stage, a move that the network makes so often is not searched


@routine
def key_of(job: Record, path_key: int) -> int:
    table = job.playout_table
    thoughts = table.views[table.state.decider]._thoughts
    call_at(thoughts.think, thoughts, INPUTS_ALONE, 0, 0)
    key = scramble(scramble(path_key, table.state.decider), table.move_count)
    for word in range(network_at(thoughts.network).input_words):
        key = scramble(key, thoughts.inputs[word])
    return key


@routine
def take_step(tree: Record, depth: int, node: int, choice: int, side: int, is_new: bool) -> None:
    step = tree.path[depth]
    step.node, step.choice, step.side, step.is_new = node, choice, side, is_new


@routine
def simulate(job: Record, tree: Record, world: int, choice: int) -> None:
    """Make a move in a world, and follow the tree until the game or the round ends, or enough nodes are new."""
    call_at(job.playouts, job, world, SET_TABLE, 0)
    table, state = job.playout_table, job.playout_table.state
    clear(table.deciders)  # so that the loop hands each decision back
    table.moves[choice] = job.table.moves[choice]
    take_step(tree, 0, ROOT, choice, 0, False)
    depth, new_nodes, path_key, sides = 1, 0, choice, state.teams or state.players
    while call_at(job.play_on, table, choice, 0, 0) == WAITING:
        node, is_new = find_node(tree, key_of(job, path_key), table.views[state.decider]._thoughts)
        new_nodes += int(is_new)
        side = side_of(state.teams, state.decider)
        if new_nodes == NEW_NODES or depth == DEEPEST:
            share_out(tree, sides, side, tree.nodes[node].estimate)
            break
        choice = most_promising(tree, tree.nodes[node])
        take_step(tree, depth, node, choice, side, is_new)
        depth, path_key = depth + 1, scramble(path_key, table.moves[choice])
    if state.decider == NOBODY:
        share_out(tree, sides, state.winner, 1 / sides if state.winner == NOBODY else 1.0)
    back_up(tree, sides, depth)


@routine
def best_move(job: Record, tree: Record, world: int, simulations: int) -> int:
    root = tree.nodes[ROOT]
    for done in range(1, simulations + 1):
        choice = most_promising(tree, root)
        edge = tree.edges[choice]
        # Each move meets the same worlds in the same order, so that luck cancels between them.
        simulate(job, tree, scramble(world, int(edge.visits)), choice)
        if edge.visits >= SURE_VISITS and win_rate(edge) >= SURE_WIN:
            return choice
        cannot_be_caught = edge.visits - (done - edge.visits) > simulations - done
        if cannot_be_caught or is_full(tree):
            break
    return most_visited(tree, root)


def _search(game: Game) -> Callable[..., int]:
    last_stage = game.encoding.stages - 1

    def search(job: Record, world: int, address: int, _third: int) -> int:
        tree, thoughts = tree_at(address), job.table.views[job.table.state.decider]._thoughts
        is_last_stage = thoughts.stage == last_stage
        is_sure = thoughts.odds[tree.choice] >= NO_DOUBT * thoughts.odds_in_all
        if not is_last_stage and (thoughts.stage == 0 or is_sure):
            return 0
        plant(tree, thoughts)
        for_each_move = tree.simulations if is_last_stage else tree.earlier_simulations
        best = best_move(job, tree, world, int(for_each_move * thoughts.move_count))
        if win_rate(tree.edges[best]) > win_rate(tree.edges[tree.choice]) + LEAST_GAIN:
            tree.choice = best
        return 0

    return search


@once_for_each_engine
def search(game: Game) -> EntryPoint:
    notice = f"Compiling the search for {game.title}. This happens once."
    return EntryPoint(_search(game), (job_record(game.engine), *THREE_INTEGERS), f"{game.engine.name} search", notice)


@helper
def searched_choice(view: View, simulations: float, earlier_simulations: float) -> int:
    """The index of master's move, or of a better one that a search finds.

    The simulations are for each move: in a game's last stage, and earlier in its ending. Before that, none would pay.
    """
    words = np.empty(TREE_WORDS, np.int64)
    tree = tree_at(address_of(words))
    tree.choice, tree.simulations, tree.earlier_simulations = master_choice(view), simulations, earlier_simulations
    ask_about_world(view, sample_world(view), SEARCH, address_of(words))
    return int(words[0])  # which is `tree.choice`; reading it from the array keeps that alive until here
