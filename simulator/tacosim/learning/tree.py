"""The tree of a search: what each move has won at each decision, and which move to try next."""

import math

from tacosim import limits
from tacosim.compiler.intrinsics import call_at, clear, pointer_to
from tacosim.compiler.routines import routine
from tacosim.engine.records import CERTAIN, MAX_MOVES, MOVE_ODDS, Record, record
from tacosim.learning.network import network_at, win_odds
from tacosim.learning.weights import EPISODE_VALUE

SLOTS, MOST_NODES, MOST_EDGES, DEEPEST = 2**14, 2**13, 2**16, 200
NEW_NODES = 8  # after so many, a simulation stops at the network's estimate
ESTIMATE_SHARE = 0.2  # of that estimate in a result, at each new node on the way; it is less noisy than the result
# The network's worst mistakes are moves that it hardly considers, so a node that is met often tries those too.
CURIOSITY, VISITS_TO_CURIOSITY = 0.4, 48
ROOT = 1

EDGE = record(prior="f4", visits="f4", wins="f4")
NODE = record(key="i8", first_edge="i4", move_count="i4", visits="f4", wins="f4", estimate="f4", priors="f4")
STEP = record(node="i4", choice="i4", side="i4", is_new="?")
TREE = record(
    choice="i8",  # the network's own before a search, and the search's after it
    simulations="f8",
    earlier_simulations="f8",
    followers="i8",  # a bit for each seat that plays by the tree in the coach's playouts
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
def add_node(tree: Record, key: int, thoughts: Record) -> int:
    call_at(thoughts.think, thoughts, MOVE_ODDS, 0, 0)
    node = tree.nodes[tree.node_count]
    node.key, node.first_edge, node.move_count = key, tree.edge_count, thoughts.move_count
    node.estimate = node.wins = win_odds(network_at(thoughts.network), thoughts, EPISODE_VALUE) / CERTAIN
    node.visits, node.priors = 1, 0
    for index in range(thoughts.move_count):
        edge = tree.edges[node.first_edge + index]
        edge.prior = math.sqrt(thoughts.odds[index] / thoughts.odds_in_all)  # shipped networks are sharpened
        edge.visits = edge.wins = 0
        node.priors += edge.prior
    tree.edge_count += thoughts.move_count
    tree.node_count += 1
    return tree.node_count - 1


@routine
def plant(tree: Record, thoughts: Record) -> None:
    clear(tree.slots)
    tree.node_count, tree.edge_count = ROOT, 0
    add_node(tree, 0, thoughts)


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
def find_node(tree: Record, key: int, thoughts: Record) -> tuple[int, bool]:
    """Return the node's number, and whether it had to be added."""
    slot = slot_of(tree, key)
    is_new = tree.slots[slot] == 0
    if is_new:
        tree.slots[slot] = add_node(tree, key, thoughts)
    return int(tree.slots[slot]), is_new


@routine
def most_promising(tree: Record, node: Record) -> int:
    """The PUCT rule. Each move starts with one visit that did as well as the node does."""
    curiosity = CURIOSITY * min(node.visits / VISITS_TO_CURIOSITY, 1.0)
    usual, reach = node.wins / node.visits, math.sqrt(node.visits) / (node.priors + curiosity * node.move_count)
    best, best_promise = 0, -1.0
    for index in range(node.move_count):
        edge = tree.edges[node.first_edge + index]
        promise = (edge.wins + usual + reach * (edge.prior + curiosity)) / (edge.visits + 1)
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
def share_out(tree: Record, sides: int, side: int, chance: float) -> None:
    """One side has this chance to win, and the others share the rest."""
    for each in range(sides):
        tree.results[each] = chance if each == side else (1 - chance) / max(sides - 1, 1)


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
            share_out(tree, sides, step.side, win_rate(favourite))
        node.wins += tree.results[step.side]
        node.visits += 1
        if step.is_new:
            tree.results[step.side] += ESTIMATE_SHARE * (node.estimate - tree.results[step.side])
