"""`design`: the rules that meet some goals with the fewest and smallest changes.

The plan is the final: the finalists on fresh deals. The search before it is not stored, but the seed repeats it.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from tacosim import limits
from tacosim.compiler.intrinsics import scramble
from tacosim.errors import InputError, notify
from tacosim.houserules.resolve import as_list
from tacosim.runs.plans.plan import Arm, repeated
from tacosim.runs.plans.strategy import Strategy, spec_list
from tacosim.runs.request import DEFAULT_ADAPT, AtLevels, Request, typed
from tacosim.scripting.gamefile import GameName
from tacosim.stats.metrics import EXPERT_VS_RANDOM, SKILL, STRONGEST_CARD
from tacosim.stats.tallies import Tallies
from tacosim.studies.common.axes import Axes, arm_at, axes_arguments, read_axes, seated_at
from tacosim.studies.common.levels import at_level
from tacosim.studies.common.measures import find_metric, with_side_arms
from tacosim.studies.design import analysis
from tacosim.studies.design.candidates import Candidate, candidates, grid_points, single_changes
from tacosim.studies.design.goals import (
    ANY_ENDING,
    DEFAULT_GOALS,
    OTHER_TOLERANCE,
    RATE_TOLERANCE,
    Goal,
    Misses,
    misses,
    parse_goal,
)
from tacosim.studies.design.search import search, second_thoughts
from tacosim.studies.playing import carry_out, play_aside
from tacosim.studies.result import Result
from tacosim.training.adapting import adapted
from tacosim.training.firstuse import StudyRequest

DEFAULT_GAMES = 20_000
STRETCH = 1.6  # in the search, so that a good candidate is dropped about once in a thousand times
MOST_LISTED = 100


def _as_stored(goals: Sequence[Goal]) -> list[list[str | float]]:
    return [[goal.metric, goal.sign, goal.target] for goal in goals]


class Search:
    def __init__(self, request: Request, lineups: Mapping[str, list[Strategy]], goals: Sequence[Goal]) -> None:
        self.request, self.lineups, self.goals = request, lineups, goals
        self._rounds = itertools.count(1)

    def arms(self, candidate: Candidate, more: Sequence[str] = ()) -> list[Arm]:
        """The arms that measure the goals' metrics, and `more`."""
        arms, changes, keys = [], candidate.changes, [*(goal.metric for goal in self.goals), *more]
        facets = {
            "rules": candidate.rules,
            "changes": len(changes),
            "size": candidate.size,
            "variant": candidate.variant,
        }
        for level, lineup in self.lineups.items():
            table = replace(arm_at(self.request, lineup, changes), name=candidate.rules or "base", facets=facets)
            arms += at_level(level, with_side_arms(self.request, table, seated_at(lineup, changes), keys))
        return arms

    def play(self, alive: list[Candidate], games: int, adapts: bool = False) -> list[Misses]:
        notify(f"Searching: {len(alive):,} candidates, {games:,} games an arm.")
        seed, found = scramble(self.request.seed, ~next(self._rounds)), []
        at_once = max(1, limits.ARMS // 2 // len(self.arms(alive[0])))
        for first in range(0, len(alive), at_once):
            arms = [arm for candidate in alive[first : first + at_once] for arm in self.arms(candidate)]
            plan = self.request.plan("design", arms, goals=_as_stored(self.goals))
            plan = replace(
                adapted(self.request, replace(plan, trainings=1)) if adapts else plan, seed=seed, games=games
            )
            finalists = analysis.finalists(plan, Tallies(play_aside(self.request, plan, doing="Searching")))
            found += [misses(self.goals, each.worst, STRETCH) for each in finalists]
        return found


def _goals(request: Request, given: Sequence[str], arms: Sequence[Arm]) -> list[Goal]:
    smallest = [arm for arm in arms if arm.players == min(each.players for each in arms)]
    defaults = (*DEFAULT_GOALS[:-1], ANY_ENDING) if request.game.has_deciding_round else DEFAULT_GOALS
    goals = [parse_goal(str(text)) for text in given or defaults]
    goals = [goal._replace(metric=find_metric(request.game, smallest, goal.metric)) for goal in goals]
    measured = analysis.goal_metrics(request.game, smallest, goals, smallest[0].players)
    for goal, metric in zip(goals, measured):
        if metric.percent and abs(goal.target) > 1:
            raise InputError(f"{goal.metric} is a share, so it never reaches {goal.target:g}. Write {goal.target:g}%.")
    usual = [RATE_TOLERANCE if metric.percent else OTHER_TOLERANCE for metric in measured]
    return [
        goal._replace(tolerance=goal.tolerance or each) if goal.sign == "=" else goal
        for goal, each in zip(goals, usual)
    ]


def design(
    game: GameName, axes: Axes = (), *more: Axes, goal: str | Sequence[str] | None = None, **options: Unpack[AtLevels]
) -> Result:
    """Search the axes, or else the variants and single changes, for the least change that meets every goal."""
    is_named = bool(spec_list(options.get("strategy")))
    request = StudyRequest(game, {**options, "levels": options.get("levels") or not is_named}, AtLevels)
    lineups = request.lineups()
    first = next(iter(lineups.values()))
    request.pace.games = request.pace.games or (None if request.pace.precision else DEFAULT_GAMES)
    is_learned = any(each.is_learned for lineup in lineups.values() for each in lineup)
    if "adapt" not in request.options and is_learned:
        request.adapt = DEFAULT_ADAPT
    grid = read_axes(request, [axis for each in (axes, *more) for axis in as_list(each)], first[0], limits.CANDIDATES)
    found, unplayable = candidates(request, first, grid_points(request, grid) if grid else single_changes(request))
    goals = _goals(request, as_list(goal), [arm_at(request, first, each.changes) for each in found[: limits.ARMS]])
    searching = Search(request, lineups, goals)
    most_games = min(request.pace.games or DEFAULT_GAMES, 5 * DEFAULT_GAMES)
    finalists, tried = search(found, len(searching.arms(found[0])), most_games, searching.play)
    if request.adapt and tried:
        finalists = second_thoughts(list(zip(finalists, searching.play(finalists, most_games, adapts=True))), tried)
    tried.sort(key=lambda each: (each[1].shortfall, each[1].distance.value, each[0].cost))
    details = {
        "goals": _as_stored(goals),
        "tolerances": [each.tolerance for each in goals],
        "default_goals": not goal,
        "candidates": len(found),
        "unplayable": unplayable,
        "searched": [
            [each.rules, each.variant, len(each.changes), round(missed.shortfall + missed.distance.value, 6), games]
            for each, missed, games in tried[:MOST_LISTED]
        ],
    }
    for_flags = [STRONGEST_CARD, SKILL if request.levels else EXPERT_VS_RANDOM]
    in_order = [found[0], *(each for each in finalists if each is not found[0])]
    arms = [arm for each in in_order for arm in searching.arms(each, for_flags)]
    arguments = [*axes_arguments(grid), *repeated("--goal", map(str, goals if goal else ()))]
    if is_named:
        arguments += typed(first, "--strategy")
    if is_learned and not request.adapt:
        arguments += ["--adapt", "0"]
    return carry_out(request, request.plan("design", arms, arguments, **details))
