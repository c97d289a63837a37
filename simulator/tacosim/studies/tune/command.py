"""`tune`: a search for better parameters, then a fair test on fresh deals."""

import functools
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from tacosim.compiler.intrinsics import scramble
from tacosim.errors import InputError, notify
from tacosim.games import GAMES
from tacosim.houserules.resolve import as_list
from tacosim.progressbar import progress_bar
from tacosim.runs.plans.pace import game_count, whole
from tacosim.runs.plans.plan import Plan, repeated
from tacosim.runs.plans.planfile import differences
from tacosim.runs.plans.strategy import Strategy, StrategySpec, StrategySpecs, load_strategies, script_games, spec_list
from tacosim.runs.request import Options, Request, typed
from tacosim.scripting.script import Params
from tacosim.studies.playing import carry_out, play_aside
from tacosim.studies.result import Result
from tacosim.studies.tune.optimiser import bounds, optimise
from tacosim.studies.tune.saving import check_destination, save_script
from tacosim.training.firstuse import StudyRequest


def _trial(
    request: Request, lineup: list[Strategy], players: int, games: int, generation: int, candidates: list[Params]
) -> list[int]:
    """Each candidate's wins on deals that the generation shares, and that no other part of the study sees."""
    arms = [request.arm(str(n), [lineup[0].but(each), *lineup[1:]], players) for n, each in enumerate(candidates)]
    plan = replace(request.plan("tune", arms), seed=scramble(request.seed, ~generation), games=games, precision=None)
    sums = play_aside(request, plan)
    return [sums[str(number)][1] for number in range(len(arms))]


def _stored_choice(request: Request, search: dict[str, Any], before: Plan) -> Params | None:
    """What the same search found earlier. Other work in the folder is refused before any is done."""
    from tacosim.runs.plans.store import claim, holds_result, read_store

    if request.out is None:
        return None
    with claim(request.out):
        if not holds_result(request.out):
            return None
        stored = read_store(request.out).plan
    untuned = replace(stored, arms=stored.arms[:1], details={})
    if stored.details.get("search") != search or set(differences(untuned, before)) - {"games", "precision"}:
        raise InputError(f"{request.out} holds other work. Name a new folder for --out.")
    return {name: tuned for name, (_, tuned) in stored.details["params"].items()}


def _only_game(script: StrategySpec) -> str:
    games = script_games(script)
    if len(games) != 1:
        raise InputError(f"That script can play {' or '.join(GAMES)}. Say which with --game.")
    return games[0]


def _tunable(strategy: Strategy, only: list[str]) -> list[str]:
    for name in only:
        strategy.script.clean_param(name, strategy.params.get(name))
    names = [name for name in dict.fromkeys(only or strategy.params) if len(set(bounds(strategy, name))) == 2]
    if not names:
        raise InputError(f"{strategy.name} has nothing to tune. Give it a PARAMS dict, and read view.params.")
    return names


def tune(
    script: StrategySpec,
    *,
    game: str | None = None,
    against: StrategySpecs = None,
    only: str | Sequence[str] | None = None,
    generations: int = 30,
    trial_games: int | str | None = None,
    save: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Result:
    """Optimise a script's PARAMS, and measure the gain on `games` deals that the optimiser never saw.

    `save` names a file for the tuned strategy, as a script.
    """
    request = StudyRequest(game or _only_game(script), options)
    field = spec_list([against, options.get("strategy")]) or [request.game.usual_strategy]  # type: ignore[list-item]
    lineup = load_strategies(request.game, [script, *field])
    players = request.table_size(lineup if len(field) > 1 else lineup[:1])
    names = _tunable(lineup[0], [name.strip() for each in as_list(only) for name in each.split(",")])
    path = Path(save).expanduser() if save else None
    if path:
        check_destination(lineup[0], path)
    before = request.plan("tune", [request.arm("before", lineup, players)])
    trial_size = game_count(trial_games, "trial_games") if trial_games else min(max(before.games // 20, 200), 50_000)
    search = {"names": names, "generations": whole("generations", generations, 1, 10_000), "games": trial_size}
    tuned = _stored_choice(request, search, before)
    if tuned is None:
        with progress_bar("Tuning", generations, request.pace.progress) as show:
            play = functools.partial(_trial, request, lineup, players, trial_size)

            def wins(generation: int, candidates: list[Params]) -> list[int]:
                show(generation)
                return play(generation, candidates)

            tuned = optimise(lineup[0], names, generations, request.seed, wins)
    best = lineup[0].but(tuned)
    if path:
        save_script(best, path)
        notify(f"Wrote {path}.")
    arms = [before.arms[0], request.arm("tuned", [best, *lineup[1:]], players)]
    arguments = typed(lineup[:1]) + typed(lineup[1:], "--against") + repeated("--only", as_list(only))
    arguments += ["--generations", str(generations), "--trial-games", str(trial_size)]
    params = {name: [lineup[0].params[name], best.params[name]] for name in names}
    return carry_out(
        request, request.plan("tune", arms, arguments, search=search, params=params, tuned=typed([best])[0])
    )
