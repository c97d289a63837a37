"""Information-set Monte Carlo tree search, guided by the network, for `grandmaster` and the coach."""

import math
from collections.abc import Callable

import numpy as np

from tacosim import limits
from tacosim.engine.game import Game, once_for_each_engine
from tacosim.engine.loop import (
    NO_CHOICE,
    NO_WORLD,
    SEARCH,
    SET_TABLE,
    THREE_INTEGERS,
    WAITING,
    ask_about_world,
    find_move,
    job_record,
)
from tacosim.engine.records import (
    CERTAIN,
    FOR_STAKES,
    INPUTS_ALONE,
    MAX_MOVES,
    MOVE_ODDS,
    NOBODY,
    SHARES,
    Record,
    View,
    even_payoff,
    payoff,
    record,
    side_of,
    side_score,
)
from tacosim.jit.build import EntryPoint, engine_entry, helper, routine
from tacosim.jit.intrinsics import address_of, call_at, clear, pointer_to, scramble
from tacosim.learn.network import EPISODE_VALUE, network_at, win_odds
from tacosim.toolkit import master_choice, sample_world

# The tree of a search: what each move has won at each decision, and which move to try next.

SLOTS, MOST_NODES, MOST_EDGES, DEEPEST = 2**14, 2**13, 2**16, 200
NEW_NODES = 8  # after so many, a simulation stops at the network's estimate
ESTIMATE_SHARE = 0.2  # of that estimate in a result, at each new node on the way; it is less noisy than the result
# The network's worst mistakes are moves that it hardly considers, so a node that is met often tries those too.
UNIFORM_PRIOR_WEIGHT, UNIFORM_PRIOR_VISITS = 0.4, 48
ROOT = 1

EDGE = record(prior="f4", visits="f4", wins="f4")
NODE = record(key="i8", first_edge="i4", move_count="i4", visits="f4", wins="f4", estimate="f4", priors="f4")
STEP = record(node="i4", choice="i4", side="i4", is_new="?")
TREE = record(
    choice="i8",  # the network's own before a search, and the search's after it
    simulations="f8",
    earlier_simulations="f8",
    followers="i8",  # a bit for each seat that plays by the tree in the coach's playouts
    postponed="i8",  # the code of a move that seat 0 makes in them as soon as it can, or 0
    even_payoff="f8",
    node_count="i8",
    edge_count="i8",
    results=("f8", limits.SEATS),
    path=(STEP, DEEPEST),
    slots=("i2", SLOTS),  # a hash table of the nodes, in which 0 is free
    nodes=(NODE, MOST_NODES),
    edges=(EDGE, MOST_EDGES),
)
tree_at = pointer_to(TREE)


@routine
def add_node(tree: Record, key: int, inference: Record) -> int:
    call_at(inference.think, inference, MOVE_ODDS, 0, 0)
    node = tree.nodes[tree.node_count]
    node.key, node.first_edge, node.move_count = key, tree.edge_count, inference.move_count
    node.estimate = node.wins = win_odds(network_at(inference.network), inference, EPISODE_VALUE) / CERTAIN
    node.visits, node.priors = 1, 0
    for index in range(inference.move_count):
        edge = tree.edges[node.first_edge + index]
        # The root undoes the sharpening of the shipped networks.
        edge.prior = math.sqrt(inference.policy_weights[index] / inference.policy_total)
        edge.visits = edge.wins = 0
        node.priors += edge.prior
    tree.edge_count += inference.move_count
    tree.node_count += 1
    return tree.node_count - 1


@routine
def reset_root(tree: Record, inference: Record) -> None:
    clear(tree.slots)
    tree.node_count, tree.edge_count = ROOT, 0
    add_node(tree, 0, inference)


@routine
def is_full(tree: Record) -> bool:
    return tree.node_count + NEW_NODES > MOST_NODES or tree.edge_count + NEW_NODES * MAX_MOVES > MOST_EDGES


@routine
def slot_of(tree: Record, key: int) -> int:
    """The slot that holds the node of this key, or else a free one."""
    slot = key % SLOTS
    while tree.slots[slot] and tree.nodes[tree.slots[slot]].key != key:
        slot = (slot + 1) % SLOTS
    return slot


@routine
def find_node(tree: Record, key: int, inference: Record) -> tuple[int, bool]:
    """Return the node's number, and whether it had to be added."""
    slot = slot_of(tree, key)
    is_new = tree.slots[slot] == 0
    if is_new:
        tree.slots[slot] = add_node(tree, key, inference)
    return int(tree.slots[slot]), is_new


@routine
def most_promising(tree: Record, node: Record) -> int:
    """The PUCT rule. Each move starts with one visit that did as well as the node does."""
    uniform_weight = UNIFORM_PRIOR_WEIGHT * min(node.visits / UNIFORM_PRIOR_VISITS, 1.0)
    usual, reach = node.wins / node.visits, math.sqrt(node.visits) / (node.priors + uniform_weight * node.move_count)
    best, best_promise = 0, -math.inf
    for index in range(node.move_count):
        edge = tree.edges[node.first_edge + index]
        promise = (edge.wins + usual + reach * (edge.prior + uniform_weight)) / (edge.visits + 1)
        if promise > best_promise:
            best, best_promise = index, promise
    return best


@routine
def most_visited(tree: Record, node: Record) -> int:
    best = 0
    for index in range(node.move_count):
        if tree.edges[node.first_edge + index].visits > tree.edges[node.first_edge + best].visits:
            best = index
    return best


@routine
def win_rate(edge: Record) -> float:
    return edge.wins / edge.visits if edge.visits else 0.0


@routine
def set_leaf_values(tree: Record, sides: int, side: int, value: float) -> None:
    """One side has this payoff, and the others share the rest."""
    for each in range(sides):
        tree.results[each] = value if each == side else (sides * tree.even_payoff - value) / max(sides - 1, 1)


@routine
def back_up(tree: Record, sides: int, depth: int) -> None:
    """Credit the results to each move of the path. An experiment that failed is not held against earlier moves."""
    for place in range(depth - 1, -1, -1):
        step = tree.path[place]
        node = tree.nodes[step.node]
        edge = tree.edges[node.first_edge + step.choice]
        edge.wins += tree.results[step.side]
        edge.visits += 1
        favourite = tree.edges[node.first_edge + most_visited(tree, node)]
        if favourite.visits > edge.visits and win_rate(favourite) > tree.results[step.side]:
            set_leaf_values(tree, sides, step.side, win_rate(favourite))
        node.wins += tree.results[step.side]
        node.visits += 1
        if step.is_new:
            tree.results[step.side] += ESTIMATE_SHARE * (node.estimate - tree.results[step.side])


# A tree search that the network guides, over what each player knows.
#
# Every simulation takes place in a world sampled from the searcher's view. A node is a path of moves together with the
# deciding seat's encoded view. Where many worlds are possible, opponents' nodes are seldom met twice, and they play as
# the network does. Where few are, they find their best replies.

TREE_WORDS = TREE.itemsize // 8
SURE_VISITS, SURE_WIN = 20, 0.98  # a move that wins so often ends the search
LEAST_GAIN = 0.02  # for which it leaves the network's move, which keeps that mixed and natural
NO_DOUBT = 0.98  # before the last stage, a move that the network makes so often is not searched


@routine
def key_of(job: Record, path_key: int) -> int:
    table = job.playout_table
    inference = table.views[table.state.decider]._inference
    call_at(inference.think, inference, INPUTS_ALONE, 0, 0)
    key = scramble(scramble(path_key, table.state.decider), table.move_count)
    for word in range(network_at(inference.network).input_words):
        key = scramble(key, inference.inputs[word])
    return key


@routine
def take_step(tree: Record, depth: int, node: int, choice: int, side: int, is_new: bool) -> None:
    step = tree.path[depth]
    step.node, step.choice, step.side, step.is_new = node, choice, side, is_new


@routine
def simulate(job: Record, tree: Record, world: int, choice: int) -> bool:
    """Make a move in a world, if one is found, and follow the tree until the round ends or enough nodes are new."""
    table, state = job.playout_table, job.playout_table.state
    if call_at(job.playouts, job, world, SET_TABLE, 0) == NO_WORLD:
        return False
    tree.even_payoff = even_payoff(state)
    clear(table.deciders)  # so that the loop hands each decision back
    table.moves[choice] = job.table.moves[choice]
    take_step(tree, 0, ROOT, choice, 0, False)
    depth, new_nodes, path_key, sides = 1, 0, choice, state.teams or state.players
    while call_at(job.play_on, table, choice, 0, 0) == WAITING:
        node, is_new = find_node(tree, key_of(job, path_key), table.views[state.decider]._inference)
        new_nodes += int(is_new)
        side = side_of(state.teams, state.decider)
        if new_nodes == NEW_NODES or depth == DEEPEST:
            set_leaf_values(tree, sides, side, tree.nodes[node].estimate)
            break
        choice = most_promising(tree, tree.nodes[node])
        take_step(tree, depth, node, choice, side, is_new)
        depth, path_key = depth + 1, scramble(path_key, table.moves[choice])
    for side in range(sides if state.decider == NOBODY else 0):
        tree.results[side] = payoff(state, side)
    back_up(tree, sides, depth)
    return True


@routine
def best_move(job: Record, tree: Record, world: int, simulations: int) -> int:
    root = tree.nodes[ROOT]
    for done in range(1, simulations + 1):
        choice = most_promising(tree, root)
        edge = tree.edges[choice]
        # Each move meets the same worlds in the same order, so that luck cancels between them.
        if not simulate(job, tree, scramble(world, int(edge.visits)), choice):
            return int(tree.choice)
        if edge.visits >= SURE_VISITS and win_rate(edge) >= SURE_WIN:
            return choice
        cannot_be_caught = edge.visits - (done - edge.visits) > simulations - done
        if cannot_be_caught or is_full(tree):
            break
    return most_visited(tree, root)


def _search(game: Game) -> Callable[..., int]:
    last_stage = game.encoding.stages - 1

    def search(job: Record, world: int, address: int, _third: int) -> int:
        tree, inference = tree_at(address), job.table.views[job.table.state.decider]._inference
        is_last_stage = inference.stage == last_stage
        is_sure = inference.policy_weights[tree.choice] >= NO_DOUBT * inference.policy_total
        if not is_last_stage and (inference.stage == 0 or is_sure):
            return 0
        reset_root(tree, inference)
        for_each_move = tree.simulations if is_last_stage else tree.earlier_simulations
        best = best_move(job, tree, world, int(for_each_move * inference.move_count))
        if win_rate(tree.edges[best]) > win_rate(tree.edges[tree.choice]) + LEAST_GAIN:
            tree.choice = best
        return 0

    return search


@once_for_each_engine
def search(game: Game) -> EntryPoint:
    notice = f"Compiling the search for {game.title}. This happens once."
    return engine_entry(_search(game), (job_record(game.engine), *THREE_INTEGERS), notice)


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


# The coach's playouts. Each seat has a strategy of its own, and some follow the lines that a search has found.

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


def _rehearse(job: Record, world: int, tree_address: int, choice: int) -> int:
    """Play a move out. Returns its payoff or its score in SHARES, or NO_WORLD."""
    job.playout_count, tree, players = 0, tree_at(tree_address), job.table.state.players
    for seat in range(players):  # no seat can count on the exact replies of its own training
        entrant = job.entrants[seat]
        turn = world % job.trainings + (seat > 0) * (1 + (world >> 8) % max(job.trainings - 1, 1))
        entrant.playout.network = entrant.networks[turn % job.trainings]
    if call_at(job.playouts, job, world, SET_TABLE, 0) == NO_WORLD:
        return NO_WORLD
    table, state, path_key = job.playout_table, job.playout_table.state, choice
    state.one_round = False
    clear(table.deciders)  # so that the loop hands each decision back
    table.moves[choice] = job.table.moves[choice]
    postponed = tree.postponed
    while call_at(job.play_on, table, choice, 0, 0) == WAITING:
        choice = find_move(table, postponed) if postponed and state.decider == 0 else NO_CHOICE
        postponed *= choice == NO_CHOICE
        choice = next_choice(job, tree, path_key) if choice == NO_CHOICE else choice
        path_key = scramble(path_key, table.moves[choice])
    return SHARES * side_score(state, 0) if state.scoring.kind == FOR_STAKES else int(SHARES * payoff(state, 0) + 0.5)


@once_for_each_engine
def rehearse(game: Game) -> EntryPoint:
    return engine_entry(_rehearse, (job_record(game.engine), *THREE_INTEGERS))
