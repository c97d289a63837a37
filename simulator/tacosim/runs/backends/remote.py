"""Playing batches in another process, which is sent the plan with each script's text."""

import contextlib
import functools
import json
import threading
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import tacosim.strategies
from tacosim.compiler.cache import PACKAGE, engine_hash, source_hash
from tacosim.errors import TacosimError, TacosimWarning
from tacosim.learning.players import parse_player
from tacosim.runs.backends.batches import Batch, BatchPlayer, Tally
from tacosim.runs.backends.threads import Threads
from tacosim.runs.plans.packing import pack_script, unpack_script
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.planfile import plan_as_json, plan_from_json
from tacosim.scripting.script import Script

_preparing = threading.Lock()


class Order(NamedTuple):
    installation: str
    plan: str  # as JSON
    networks: tuple[tuple[str, bytes], ...]  # each one's key and file
    functions: tuple[tuple[str, bytes], ...]  # each script that has no file, pickled; only for this machine
    tally: Tally
    keeps_rows: bool
    timeout: float


@functools.cache
def installation_hash() -> str:
    """Workers also seat players, sum rows and load built-ins, so all of the package must agree."""
    built_ins = Path(tacosim.strategies.__file__).parent
    return engine_hash() + source_hash(
        [PACKAGE / "runs", PACKAGE / "training", PACKAGE / "stats", PACKAGE / "studies", built_ins]
    )


def order_for(plan: Plan, scripts: Mapping[str, Script], tally: Tally, keeps_rows: bool, timeout: float) -> Order:
    networks = tuple((key, player.content) for key, player in plan.networks.items())
    functions = tuple((key, pack_script(scripts[key])) for key in plan.scripts)
    return Order(installation_hash(), json.dumps(plan_as_json(plan)), networks, functions, tally, keeps_rows, timeout)


@functools.lru_cache(maxsize=4)
def _prepare(order: Order) -> tuple[BatchPlayer, tuple[str, ...]]:
    plan = plan_from_json(json.loads(order.plan), lambda key: parse_player(dict(order.networks)[key], key))
    with warnings.catch_warnings(record=True, action="always", category=TacosimWarning) as caught:
        scripts = {key: unpack_script(plan.game, plan.scripts[key], packed) for key, packed in order.functions}
        player = BatchPlayer(plan, scripts, order.tally, order.keeps_rows)
    return player, tuple(str(each.message) for each in caught or () if each.category is TacosimWarning)


def play_on_worker(order: Order, start: int, stop: int) -> Batch:
    if order.installation != installation_hash():
        raise TacosimError(
            f"A Dask worker has another engine ({installation_hash()}) than this machine ({order.installation}). "
            "Install the same tacosim on every worker."
        )
    with _preparing:
        player, warned = _prepare(order)
    threads = Threads(player.fork(), 1, order.timeout)
    with contextlib.closing(threads):
        batch = threads.wait_for(threads.submit(start, stop))
    return replace(batch, warnings=warned)
