"""`compare`: the arms that measure each variant's balance."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from tacosim.analysis.balance import SKILL_OPPONENTS
from tacosim.core.houserules import RulesSources, as_assignment, as_list, resolve_rules
from tacosim.core.rulesfile import flatten
from tacosim.core.settings import Rules
from tacosim.errors import InputError, warn
from tacosim.scripting.strategy import load_strategies
from tacosim.studies.options import Options, Request, typed
from tacosim.studies.result import Result
from tacosim.studies.stored import carry_out


def _name(source: Any, with_folder: bool) -> str:
    if isinstance(source, Mapping):
        return ",".join(as_assignment(key, value) for key, value in flatten(dict(source))) or "classic"
    if isinstance(source, list | tuple):
        return "+".join(_name(part, with_folder) for part in source)
    return Path(source).name if os.path.isfile(source) and not with_folder else str(source)


def _named_rules(request: Request, sources: list[Any]) -> dict[str, Rules]:
    all_rules = [resolve_rules(request.game, source, request.rules) for source in sources]
    short = [_name(source, False) for source in sources]
    named: dict[str, Rules] = {}
    for source, name, rules in zip(sources, short, all_rules):
        name = _name(source, short.count(name) > 1)
        name += f" #{len(named) + 1}" * (name in named)
        if twin := next((other for other in named if named[other] == rules), None):
            warn(f"{name} comes out equal to {twin}, so the two cannot differ.")
        named[name] = rules
    return named


def _argument(request: Request, source: Any, rules: Rules) -> str:
    if isinstance(source, str) and not os.path.isfile(source):
        return source
    changed = [as_assignment(key, value) for key, value in rules.items() if value != request.rules[key]]
    return f"classic:{','.join(changed)}".rstrip(":")


def compare(
    game: str, variants: RulesSources = None, *more: RulesSources, skill: bool = True, **options: Unpack[Options]
) -> Result:
    """Variants side by side on the same deals; by default, all of the game's own."""
    request = Request(game, options)
    sources = [*as_list(variants), *more] or list(request.game.variants)
    if len(sources) < 2:
        raise InputError("compare needs two or more variants. Add one, such as classic.")
    named = _named_rules(request, sources)
    lineup = request.strategies()
    players = request.table_size(lineup)
    roster = load_strategies(request.game, request.game.roster) if skill else []
    duels = {name: load_strategies(request.game, ["expert", name]) for name in SKILL_OPPONENTS if skill}
    arms = []
    for name, rules in named.items():
        try:
            arms.append(request.arm(name, lineup, players, rules, facets=_facets(name, "table"), tracking=True))
        except InputError as error:
            raise InputError(f"In {name}: {error}") from None
        for part, duel in duels.items():
            arms.append(request.arm(f"{name}: expert v {part}", duel, players, rules, facets=_facets(name, part)))
        if roster:
            arms.append(request.pool_arm(f"{name}: roster", roster, players, rules, facets=_facets(name, "ranking")))
    arguments = [_argument(request, source, rules) for source, rules in zip(sources, named.values())]
    arguments += typed(lineup, "--strategy") + ["--no-skill"] * (not skill)
    return carry_out(request, request.plan("compare", arms, arguments))


def _facets(variant: str, part: str) -> dict[str, str]:
    return {"variant": variant, "part": part}
