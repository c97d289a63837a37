"""Single-observer ISMCTS with `expert` playouts: the rival design that `search` is measured against."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tacosim.engine import loop
from tacosim.engine.loop import POLICY, job_record, table_record
from tacosim.engine.records import NOBODY, code_of, record
from tacosim.games import find_game
from tacosim.jit.intrinsics import call_at, pointer_to
from tacosim.runs import checks
from tacosim.scripts.load import load_built_in
from tacosim.scripts.player import Player
from tacosim.toolkit import sample_world, world_hand

EXPLORATION = 0.7
NODE = record(parent="i8", child="i8", sibling="i8", move="i8", seat="i8", visits="f8", offers="f8", wins="f8")


def descend(tree: Any, node: int, fresh: int, table: Any, count: int) -> int:
    """The child to follow among the moves open in this world. An untried move becomes the node `fresh`."""
    best, best_bound, untried = 0, -1.0, -1
    for move in table.moves[:count]:
        child = tree[node].child
        while child and (tree[child].move != move or tree[child].seat != table.state.decider):
            child = tree[child].sibling
        if child == 0:
            untried = move
            continue
        tried = tree[child]
        tried.offers += 1
        bound = tried.wins / tried.visits + EXPLORATION * math.sqrt(math.log(tried.offers) / tried.visits)
        if bound > best_bound:
            best, best_bound = child, bound
    if untried < 0:
        return best
    leaf = tree[fresh]
    leaf.parent, leaf.sibling, leaf.move, leaf.seat = node, tree[node].child, untried, table.state.decider
    leaf.offers, tree[node].child = 1, fresh
    return fresh


def make_ismcts(name: str, playouts: int) -> Callable[..., Any]:
    checks.FIRST_CHECK_GAMES = 0  # it reaches into the engine, so only its compiled form can run
    game = find_game(name)
    table_type, play_on = table_record(game.engine), loop.play_on(game).address
    fill_world, list_moves, apply = game.engine.sample_world, game.engine.list_moves, game.engine.apply
    expert, policies = Player(load_built_in(game, "expert"), game.engine.view), np.zeros(1, POLICY)
    expert.seat(policies[0], game, None, expert.entry, {})
    job_at = pointer_to(job_record(game.engine))

    def ismcts(view: Any, moves: Any) -> Any:
        world_hand(view, 0, 0, 0)  # which brings the job's own view and notes up to date
        job = job_at(view._job)
        tables, tree = np.zeros(1, table_type), np.zeros(playouts + 1, NODE)
        for fresh in range(1, playouts + 1):
            table, world, node = tables[0], sample_world(view), 0
            fill_world(job.clean_view, job.notes, table.state, world)
            table.state.one_round = True
            while table.state.decider != NOBODY and node != fresh:
                node = descend(tree, node, fresh, table, list_moves(table.state, table.moves))
                apply(table.state, tree[node].move)
            for seat in range(view.players):
                loop.take_seat(table, seat, policies[0], world)
            call_at(play_on, table, loop.NO_CHOICE, 0, 0)
            while node:
                tree[node].visits += 1
                tree[node].wins += 0.5 if table.state.winner == NOBODY else table.state.winner == tree[node].seat
                node = tree[node].parent
        best = child = tree[0].child
        while child:
            best = child if tree[child].visits > tree[best].visits else best
            child = tree[child].sibling
        for move in moves:
            if code_of(move) == tree[best].move:
                return move
        raise AssertionError

    return ismcts
