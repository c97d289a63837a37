"""`tournament`: head-to-head shares, ratings, and whether the ranks can be trusted."""

import itertools
from typing import Unpack

from tacosim import limits
from tacosim.errors import InputError
from tacosim.runs.plans.plan import SEED_STEP
from tacosim.runs.plans.strategy import StrategySpecs, load_strategies, spec_list
from tacosim.runs.request import Options, Request, typed
from tacosim.studies.playing import carry_out
from tacosim.studies.result import Result


def tournament(
    game: str,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    against: StrategySpecs = None,
    **options: Unpack[Options],
) -> Result:
    """All entrants against each other, or with `against`, each alone against the same field."""
    request = Request(game, options)
    field_specs = spec_list(against)
    named = spec_list([strategies, *more, options.get("strategy")]) or [*request.game.roster, "random"]  # type: ignore[list-item]
    loaded = load_strategies(request.game, named + field_specs)
    entrants, field = loaded[: len(named)], loaded[len(named) :]
    labels = [entrant.label for entrant in entrants]
    if len(set(labels)) != len(labels) or not 2 <= len(labels) <= limits.ENTRANTS:
        raise InputError(f"A tournament takes 2 to {limits.ENTRANTS} different entrants. Name each one once.")
    arguments = typed(entrants) + typed(field, "--against")
    if field:
        players = request.table_size([entrants[0], *field] if len(field) > 1 else field)
        arms = [request.arm(entrant.label, [entrant, *field], players) for entrant in entrants]
        return carry_out(request, request.plan("tournament", arms, arguments, against=True))
    if request.fixed_seats:
        raise InputError(
            "In a tournament of all against all, nobody has a seat of their own. Drop --fixed-seats, or add --against."
        )
    if request.players in (None, 2):
        # Pairs get unrelated deals, as the ratings' intervals assume.
        arms = [
            request.arm(f"{first.label} v {second.label}", [first, second], 2, seed_offset=number * SEED_STEP)
            for number, (first, second) in enumerate(itertools.combinations(entrants, 2))
        ]
    else:
        arms = [request.pool_arm("all", entrants, request.table_size(entrants))]
    return carry_out(request, request.plan("tournament", arms, arguments, entrants=labels))
