"""A plan as JSON. What is read is checked as strictly as what is typed: the engine trusts its input."""

import json
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import msgspec

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.engine.job import MAX_POOL
from tacosim.games import find_game
from tacosim.houserules.resolve import check_table
from tacosim.houserules.writing import changes
from tacosim.learning.players import SavedPlayer
from tacosim.runs.plans.plan import Arm, Networks, Plan, check_treatment, network_keys
from tacosim.scripting.source import Source

NO_PART_OF_THE_WORK = ("scripts", "call", "game_version", "game_definition", "rules_name", "is_ready")


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


def stored_game(stored: Mapping[str, Any]) -> Game:
    """This runs none of its code."""
    if definition := stored.get("game_definition"):
        source = msgspec.convert(definition["source"], Source)
        require(source.path and source.contents(), "its game has no file")
    return find_game(stored["game_name"], definition)


def _checked_arm(plan: Plan, arm: Arm) -> Arm:
    game = plan.game
    arm = replace(arm, rules=game.stored_rules(arm.rules, plan.game_version))
    check_table(game, arm.rules, arm.players)
    check_treatment(game, arm)
    require(all(each.script in plan.scripts for each in arm.lineup), "an entrant has no script")
    require(arm.sides <= len(arm.lineup) <= MAX_POOL, f"{len(arm.lineup)} entrants cannot fill {arm.players} seats")
    require(not arm.fixed_seats or len(arm.lineup) == arm.places, "fixed seats need an entrant each")
    require(arm.draws_beside is None or game.counts_draws, "its game counts no draws")
    counts = {len(each) for each in arm.trainings.values()}
    require(len(counts) <= 1 and 1 <= arm.training_count <= limits.TRAININGS, "its trainings make no sense")
    return arm


def plan_from_json(stored: Mapping[str, Any], read_network: Callable[[str], SavedPlayer]) -> Plan:
    """A damaged plan raises ValueError."""
    plan, game = msgspec.convert(stored, Plan), stored_game(stored)
    arms = tuple(_checked_arm(plan, arm) for arm in plan.arms)
    require(len({arm.name for arm in arms}) == len(arms), "two arms share a name")
    for source in plan.scripts.values():
        source.contents()
    keys = network_keys(arms)
    require(all(re.fullmatch("[0-9a-f]{16}", key) for key in keys), "a network's key makes no sense")
    networks = Networks({key: read_network(key) for key in keys})
    require(
        all(each.key == key and each.fits(game) for key, each in networks.items()),
        "a network is not the one that played",
    )
    return replace(plan, arms=arms, networks=networks)


def plan_as_json(plan: Plan) -> dict[str, Any]:
    parts = asdict(replace(plan, networks=Networks()))
    del parts["networks"]
    return json.loads(json.dumps(parts))


def plan_checksum(stored: Mapping[str, Any]) -> int:
    """Settings at their defaults are left out, so that those of a later release change nothing."""
    game = stored_game(stored)
    arms = [{**arm, "rules": changes(game, arm["rules"])} for arm in stored["arms"]]
    return zlib.crc32(json.dumps({**stored, "arms": arms}, sort_keys=True).encode())


def same_scripts(stored: Plan, fresh: Plan) -> set[tuple[str, str]]:
    """The keys by which two plans know the scripts in the same seats."""
    return {(a.script, b.script) for old, new in zip(stored.arms, fresh.arms) for a, b in zip(old.lineup, new.lineup)}


def differences(stored: Plan, fresh: Plan) -> list[str]:
    """What keeps two plans from being the same work."""

    def outline(plan: Plan) -> dict[str, Any]:
        parts = plan_as_json(plan) | {"game_name": plan.game.identity}
        for arm in parts["arms"]:
            # A stored study keeps the master that began it, even if a stronger one has been shipped since.
            arm["lineup"] = [
                (each["label"], each["overrides"], each["saved_as"] and each["network"]) for each in arm["lineup"]
            ]
            del arm["trainings"], arm["unlearnt"]  # which adapting sets
        return {key: part for key, part in parts.items() if key not in NO_PART_OF_THE_WORK}

    theirs, ours = outline(stored), outline(fresh)
    differing = [key for key in ours if ours[key] != theirs[key]]
    if not all(stored.scripts[old].is_same_as(fresh.scripts[new]) for old, new in same_scripts(stored, fresh)):
        differing.append("scripts")
    return differing
