"""A plan as JSON. What is read is checked as strictly as what is typed: the engine trusts its input."""

import json
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.engine.job import MAX_POOL
from tacosim.games import find_game
from tacosim.houserules.resolve import check_table, resolve_rules
from tacosim.houserules.writing import changes
from tacosim.learning.players import SavedPlayer
from tacosim.runs.plans.pace import half_width, whole
from tacosim.runs.plans.plan import ANALYSIS_VERSION, Arm, Entrant, Plan, check_treatment
from tacosim.scripting.source import Source

NO_PART_OF_THE_WORK = (
    "scripts",
    "arguments",
    "game_version",
    "rules_name",
    "default_lineup",
    "aside",
    "has_separate_starts",
    "analysis_version",
)
LATER_DETAILS = ("pairs", "tolerances")  # which the first version of the analysis lacks


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


def _check_types(holder: Any, **kinds: Any) -> None:
    for name, kind in kinds.items():
        _require(isinstance(getattr(holder, name), kind), f"{name} cannot be {getattr(holder, name)!r:.40}")


def _source(stored: Mapping[str, Any]) -> Source:
    source = Source(**stored)
    _check_types(
        source,
        name=str,
        built_in=bool,
        path=str | None,
        loaded_in=str | None,
        files=dict,
        data=dict,
        is_interpreted=bool,
        version=int,
    )
    source.contents()
    return source


def _entrant(stored: Mapping[str, Any], scripts: Mapping[str, Source]) -> Entrant:
    entrant = Entrant(**stored)
    _check_types(entrant, label=str, script=str, overrides=dict, network=str | None, saved_as=str | None)
    _require(entrant.script in scripts, f"{entrant.label} has no script")
    _require(all(type(each) in (int, float) for each in entrant.overrides.values()), "a parameter is not a number")
    return entrant


def _arm(game: Game, stored: Mapping[str, Any], scripts: Mapping[str, Source]) -> Arm:
    parts = {**stored, "lineup": tuple(_entrant(each, scripts) for each in stored["lineup"])}
    if "adapted" in parts:  # format 2 had one training of each network
        parts["trainings"] = {key: [trained] for key, trained in parts.pop("adapted").items()}
    arm = Arm(**parts)
    _check_types(arm, name=str, rules=dict, facets=dict, tracking=bool, fixed_seats=bool, trainings=dict, level=str)
    _check_types(arm, counts_cards=bool, unlearnt=str)
    whole("the count of trainings", arm.training_count, 1, limits.TRAININGS)
    _require(all(len(each) == arm.training_count for each in arm.trainings.values()), "its trainings differ in number")
    arm = replace(
        arm, rules=resolve_rules(game, arm.rules)
    )  # settings added since a run was stored take their defaults
    check_table(game, arm.rules, whole("players", arm.players, 0, limits.SEED))
    _require(arm.sides <= len(arm.lineup) <= MAX_POOL, f"{len(arm.lineup)} entrants cannot fill {arm.players} seats")
    _require(not arm.fixed_seats or len(arm.lineup) == arm.places, "fixed seats need an entrant each")
    whole("seed_offset", arm.seed_offset, 0, limits.SEED)
    whole("evidence_offset", arm.evidence_offset, 0, limits.SEED)
    check_treatment(game, arm)
    return arm


def stored_game(stored: Mapping[str, Any]) -> Game:
    """This runs none of its code."""
    if definition := stored.get("game_definition"):
        _require(_source(definition["source"]).path, "its game has no file")
    return find_game(stored["game_name"], definition)


def plan_from_json(stored: Mapping[str, Any], read_network: Callable[[str], SavedPlayer]) -> Plan:
    """A damaged plan raises ValueError, or the error of a missing or mistyped part."""
    game = stored_game(stored)
    scripts = {key: _source(source) for key, source in stored["scripts"].items()}
    _require(1 <= len(stored["arms"]) <= limits.ARMS, f"it has {len(stored['arms'])} arms")
    arms = tuple(_arm(game, arm, scripts) for arm in stored["arms"])
    plan = Plan(**{**stored, "arms": arms, "scripts": scripts, "arguments": tuple(stored["arguments"])})
    keys = {entrant.network for arm in arms for entrant in arm.lineup if entrant.network}
    keys |= {key for arm in arms for trained in arm.trainings.values() for key in trained}
    _require(all(re.fullmatch("[0-9a-f]{16}", key) for key in keys), "a network's key makes no sense")
    plan = replace(plan, networks={key: read_network(key) for key in sorted(keys)})
    _require(
        all(each.key == key and each.fits(game) for key, each in plan.networks.items()),
        "a network is not the one that played",
    )
    whole("trainings", plan.trainings, 1, limits.TRAININGS)
    whole("analysis_version", plan.analysis_version, 1, ANALYSIS_VERSION)
    whole("adapt", plan.adapt, 0, limits.MOST_GAMES)
    _require(len({arm.name for arm in arms}) == len(arms), "two arms share a name")
    _require(all(isinstance(word, str) for word in plan.arguments), "an argument is not text")
    _check_types(plan, command=str, details=dict, rules_name=str, aside=dict, precision=float | None)
    _check_types(plan, default_lineup=bool, has_separate_starts=bool)
    whole("seed", plan.seed, 0, limits.SEED)
    whole("games", plan.games, 1, limits.MOST_GAMES)
    whole("game_version", plan.game_version, 1, limits.SEED)
    if plan.precision is not None:
        half_width(plan.precision)
    return plan


def plan_as_json(plan: Plan) -> dict[str, Any]:
    parts = asdict(replace(plan, networks={}))
    del parts["networks"]
    return json.loads(json.dumps(parts))


def plan_checksum(stored: Mapping[str, Any]) -> int:
    """Settings at their defaults are left out, so that those of a later release change nothing."""
    game = stored_game(stored)
    arms = [{**arm, "rules": changes(game, arm["rules"])} for arm in stored["arms"]]
    return zlib.crc32(json.dumps({**stored, "arms": arms}, sort_keys=True).encode())


def matching_arms(stored: Plan, fresh: Plan) -> list[tuple[Arm, Arm]]:
    fresh_arms = {arm.name: arm for arm in fresh.arms}
    return [(arm, fresh_arms[arm.name]) for arm in stored.arms if arm.name in fresh_arms]


def differences(stored: Plan, fresh: Plan) -> list[str]:
    """What keeps two plans from being the same work. An older analysis may have needed other side arms."""
    is_older = stored.analysis_version < fresh.analysis_version

    def outline(plan: Plan) -> dict[str, Any]:
        parts = plan_as_json(replace(plan, arms=tuple(arm for arm in plan.arms if not (is_older and arm.is_side_arm))))
        for arm in parts["arms"]:
            arm["rules"] = list(arm["rules"].items())  # the order of new cards matters
            # A stored study keeps the master that began it, even if a stronger one has been shipped since.
            arm["lineup"] = [
                (each["label"], each["overrides"], each["saved_as"] and each["network"]) for each in arm["lineup"]
            ]
            del arm["trainings"], arm["unlearnt"], arm["counts_cards"], arm["evidence_offset"]  # the rest sets them
        del parts["game_definition"]
        parts["game_name"] = plan.game.identity
        if is_older:
            parts["details"] = {key: part for key, part in parts["details"].items() if key not in LATER_DETAILS}
        return {key: part for key, part in parts.items() if key not in NO_PART_OF_THE_WORK}

    theirs, ours = outline(stored), outline(fresh)
    differing = [key for key in ours if ours[key] != theirs[key]]
    pairs = {(a.script, b.script) for old, new in matching_arms(stored, fresh) for a, b in zip(old.lineup, new.lineup)}
    if not all(stored.scripts[old].is_same_as(fresh.scripts[new]) for old, new in pairs):
        differing.append("scripts")
    return differing
