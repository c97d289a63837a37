"""`tournament`: head-to-head shares, ratings, and whether the ranks can be trusted."""

import itertools
from typing import Unpack

from tacosim import limits
from tacosim.errors import InputError
from tacosim.houserules.teams import side_count, team_count
from tacosim.runs.plans.plan import SEED_STEP
from tacosim.runs.plans.strategy import StrategySpecs, load_strategies, spec_list
from tacosim.runs.request import Options, typed
from tacosim.scripting.gamefile import GameName
from tacosim.studies.playing import carry_out
from tacosim.studies.result import Result
from tacosim.training.firstuse import StudyRequest


def tournament(
    game: GameName,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    against: StrategySpecs = None,
    **options: Unpack[Options],
) -> Result:
    """All entrants against each other, or with `against`, each alone against the same field."""
    request = StudyRequest(game, options)
    field_specs = spec_list(against)
    if request.players == 1 or request.game.seats[-1] == 1:
        raise InputError("A tournament needs two or more seats. To compare strategies that play alone, use run.")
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
    teams = team_count(request.rules)
    players = (2 * teams or max(2, request.game.seats[0])) if request.players is None else request.players
    if side_count(request.rules, players) == 2:
        # Pairs get unrelated deals, as the ratings' intervals assume.
        arms = [
            request.arm(f"{first.label} v {second.label}", [first, second], players, seed_offset=number * SEED_STEP)
            for number, (first, second) in enumerate(itertools.combinations(entrants, 2))
        ]
    else:
        # A pool with one entrant for each seat would be read as naming the seats, and not as taking whole teams.
        arms = [request.pool_arm("all", entrants * 2 if teams and len(entrants) == players else entrants, players)]
    return carry_out(request, request.plan("tournament", arms, arguments, entrants=labels))
