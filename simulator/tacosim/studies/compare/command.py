"""`compare`: each variant's balance, beside the first's on the same deals.

Each arm's facets name its `variant` and its `part`: "table" for the user's line-up, "ranking"
for the roster, or the strategy that the game's usual one faces alone. Side arms have neither.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from tacosim.errors import InputError, warn
from tacosim.houserules.resolve import as_list, check_table, resolve_rules
from tacosim.houserules.settings import Rules
from tacosim.houserules.writing import as_assignment, rules_name
from tacosim.runs.plans.plan import Arm, repeated
from tacosim.runs.plans.strategy import Strategy, load_strategies
from tacosim.runs.request import AtLevels, Request, filled
from tacosim.scripting.gamefile import is_game
from tacosim.stats import metrics
from tacosim.studies.common.levels import at_level
from tacosim.studies.common.measures import find_metric, with_side_arms
from tacosim.studies.compare.stored import as_result, is_run, run_name, stored_arm, take_over
from tacosim.studies.playing import carry_out
from tacosim.studies.result import Result
from tacosim.training.firstuse import StudyRequest


def _named_rules(request: Request, sources: list[Any]) -> dict[str, Rules]:
    all_rules = [resolve_rules(request.game, source, request.rules) for source in sources]
    short = [rules_name(request.game, [source]) for source in sources]
    named: dict[str, Rules] = {}
    for source, name, rules in zip(sources, short, all_rules):
        name = rules_name(request.game, [source], short.count(name) > 1)
        if name in named:
            name += f" #{len(named) + 1}"
        if twin := next((other for other in named if named[other] == rules), None):
            warn(f"{name} comes out equal to {twin}, so the two cannot differ.")
        named[name] = rules
    return named


def _argument(request: Request, source: Any, rules: Rules) -> str:
    if isinstance(source, str) and not os.path.isfile(source):
        return source
    changed = [as_assignment(key, value) for key, value in rules.items() if value != request.rules.get(key)]
    return f"classic:{','.join(changed)}".rstrip(":")


def _playable_variants(request: Request, players: int) -> list[str]:
    check_table(request.game, request.rules, players)
    playable = []
    for name in request.game.variants:
        try:
            check_table(request.game, resolve_rules(request.game, name, request.rules), players)
            playable.append(name)
        except InputError as error:
            warn(f"{name} is left out: {error}")
    return playable


def _skill_arms(request: Request, table: Arm) -> list[Arm]:
    name, players, rules = table.name, table.players, table.rules
    usual = request.game.usual_strategy
    pools = {
        f"{usual} v {part}": (part, filled(load_strategies(request.game, [usual, part]), table.sides))
        for part in request.game.skill_opponents
    }
    pools["roster"] = ("ranking", load_strategies(request.game, request.game.roster))
    return [
        request.pool_arm(f"{name}: {title}", pool, players, rules, facets=_facets(name, part))
        for title, (part, pool) in pools.items()
    ]


def _variant_tables(request: Request, named: dict[str, Rules], lineup: list[Strategy]) -> list[Arm]:
    tables = []
    for name, rules in named.items():
        try:
            tables.append(request.arm(name, lineup, request.table_size(lineup), rules, tracking=True))
        except InputError as error:
            raise InputError(f"In {name}: {error}") from None
    return tables


def _stored_tables(request: Request, sources: list[Any], trust: bool) -> list[Arm]:
    if not all(map(is_run, sources)):
        raise InputError("compare takes either stored runs or rules, not both. Store a run for each set of rules.")
    results, names = list(map(as_result, sources)), list(map(run_name, sources))
    take_over(request, results)
    names = [f"{name} #{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
    return [replace(stored_arm(request, each, results[0].seed, trust), name=name) for each, name in zip(results, names)]


def compare(
    game: Any,
    variants: Any = None,
    *more: Any,
    skill: bool = True,
    metric: str | Sequence[str] | None = None,
    trust: bool = False,
    **options: Unpack[AtLevels],
) -> Result:
    """Variants side by side on the same deals; by default, all of the game's own. Stored runs can stand for them."""
    sources = [*as_list(variants), *more]
    if not is_game(game) and is_run(game):
        game, sources = as_result(game)._origin.plan.game.typed, [game, *sources]
    request = StudyRequest(game, options, AtLevels)
    is_stored = any(is_run(each) and each not in list(request.game.variants) for each in sources)
    lineups = {"": request.strategies()} if is_stored else request.lineups()
    first = next(iter(lineups.values()))
    sources = sources or _playable_variants(request, request.table_size(first))
    if len(sources) < 2:
        raise InputError("compare needs two or more variants. Add one, such as classic.")
    if is_stored:
        tables = {"": _stored_tables(request, sources, trust)}
        arguments = [str(getattr(each, "folder", each)) for each in sources]
    else:
        named = _named_rules(request, sources)
        tables = {level: _variant_tables(request, named, lineup) for level, lineup in lineups.items()}
        arguments = [_argument(request, source, rules) for source, rules in zip(sources, named.values())]
        arguments += request.lineup_arguments(first, "--strategy")
    other_metrics = ["all", *(f"expert_vs_{part}" for part in request.game.skill_opponents)]
    typed_metrics = [name for each in as_list(metric) for name in str(each).split(",")]
    keys = [find_metric(request.game, next(iter(tables.values())), name, other_metrics) for name in typed_metrics]
    arguments += repeated("--metric", keys)
    if not skill or tables[next(iter(tables))][0].sides == 1:  # alone, nobody can be outplayed
        skill = False
        arguments.append("--no-skill")
    elif request.levels:
        keys.append(metrics.SKILL)
    # `expert_vs_random` has an arm of its own here, and every table counts its cards.
    needed = [metrics.STRONGEST_CARD, *(key for key in keys if key == metrics.SKILL)]
    arms = []
    for level, lineup in lineups.items():
        for table in tables[level]:
            own = with_side_arms(request, replace(table, facets=_facets(table.name, "table")), lineup, needed)
            arms += at_level(level, own + (_skill_arms(request, table) if skill and not level else []))
    return carry_out(request, request.plan("compare", arms, arguments, **({"metrics": keys} if keys else {})))


def _facets(variant: str, part: str) -> dict[str, str]:
    return {"variant": variant, "part": part}
