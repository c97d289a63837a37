"""`tune`: CMA-ES over a script's parameters, then a fair test on fresh deals."""

import functools
import io
import os
import tokenize
import warnings
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from tacosim.errors import InputError, naming_failure, notify
from tacosim.files import read_script, write_whole
from tacosim.games import GAMES
from tacosim.houserules.resolve import as_list
from tacosim.jit.intrinsics import scramble
from tacosim.options import Options, StrategySpec, StrategySpecs
from tacosim.render.findings import Column, Findings, plus_minus, tabulate
from tacosim.runs.lineup import Strategy, load_strategies, script_games
from tacosim.runs.plan import Plan, differences, game_count, whole
from tacosim.runs.request import Request, typed
from tacosim.scripts.load import Params, own_random_state
from tacosim.studies.driver import Result, carry_out, earlier_work, plan_of, play_aside
from tacosim.studies.study import Level
from tacosim.studies.tournament import Field
from tacosim.training.jobs import TeachingRequest, made_ready
from tacosim.waiting import progress_bar

FIRST_STEPS = (0.2, 0.08, 0.03, 0.012)  # as shares of each parameter's range
SIGNIFICANT_DIGITS = 3


@dataclass(frozen=True)
class Tune(Field):
    name = "tune"
    params: Mapping[str, tuple[int | float, int | float]]  # before, and tuned
    tuned: str  # as a command line names it
    generations: int
    trial_games: int

    def findings(self, levels: Sequence[Level]) -> Findings:
        found = super().findings(levels)
        (gain,) = found.headline
        columns = [Column("param", "Parameter"), Column("before", "Before"), Column("tuned", "Tuned")]
        params = tabulate("params", "", columns, [(name, *values) for name, values in self.params.items()])
        sentences = [
            f"Tuning gained {plus_minus(gain, signed=True)} points, on deals that the optimiser never saw.",
            f"Use: {self.tuned}",
        ]
        if not gain.low > 0:
            sentences = [
                "Tuning found no clear gain: "
                f"{plus_minus(gain, signed=True)} points on fresh deals. Keep what you have."
            ]
        remarks = [] if gain.low > 0 else [f"The optimiser's choice was: {self.tuned}"]
        chart = found.chart and replace(found.chart, title=sentences[0])
        title = found.title.replace("each alone", "tuning")
        return replace(
            found, title=title, sentences=sentences, remarks=remarks, tables=[*found.tables, params], chart=chart
        )


def bounds(strategy: Strategy, name: str) -> tuple[float, float]:
    start = strategy.params[name]
    span = 3 * max(abs(start), 1)
    return strategy.script.ranges.get(name, (start - span, start + span))


def _as_params(strategy: Strategy, names: list[str], point: Sequence[float]) -> Params:
    """The parameters at a point of the optimiser's unit cube."""
    params: Params = {}
    for name, share in zip(names, point):
        lowest, highest = bounds(strategy, name)
        value = lowest + share * (highest - lowest)
        is_whole = isinstance(strategy.params[name], int)
        rounded = round(value) if is_whole else float(f"{value:.{SIGNIFICANT_DIGITS}g}")
        params[name] = min(max(rounded, lowest), highest)
    return params


def optimise(
    strategy: Strategy, names: list[str], generations: int, seed: int, wins: Callable[[int, list[Params]], list[int]]
) -> Params:
    """The best values for `names`. `wins` scores a generation's candidates, given its number."""
    with warnings.catch_warnings(action="ignore"):
        import cma

    spans = [bounds(strategy, name) for name in names]
    start = [(strategy.params[name] - lowest) / (highest - lowest) for name, (lowest, highest) in zip(names, spans)]
    # A whole-numbered parameter must keep trying its neighbours, and CMA-ES needs two dimensions.
    least_steps = [
        min(0.25 / (highest - lowest), FIRST_STEPS[0]) if isinstance(strategy.params[name], int) else 0.0
        for name, (lowest, highest) in zip(names, spans)
    ]
    spare = [0.5] if len(names) == 1 else []
    settings = {
        "bounds": [0, 1],
        "minstd": least_steps + [0.0] * len(spare),
        "popsize": max(10, len(names)),
        "seed": seed % (2**32 - 1) + 1,
        "verbose": -9,
    }
    with own_random_state():
        # Rechenberg's rule: wide steps would only lose a script that is good already, so a fifth must do as well.
        for step in FIRST_STEPS:
            optimiser = cma.CMAEvolutionStrategy(start + spare, step, settings)
            points = optimiser.ask()
            own, *scores = wins(0, [{}, *(_as_params(strategy, names, point) for point in points)])
            if 5 * sum(score >= own for score in scores) >= len(scores):
                break
        optimiser.tell(points, [-score for score in scores])
        for generation in range(1, generations):
            points = optimiser.ask()
            scores = wins(generation, [_as_params(strategy, names, point) for point in points])
            optimiser.tell(points, [-score for score in scores])
    return _as_params(strategy, names, optimiser.result.xfavorite)


MARK = "# Written by tacosim, which replaces this file only while it is unedited: {:08x}\n"


def _marked(text: str) -> str:
    return text + MARK.format(zlib.crc32(text.encode()))


def _is_unedited(text: str) -> bool:
    return text == _marked(text[: -len(MARK.format(0))])


def check_destination(strategy: Strategy, path: Path) -> None:
    source = strategy.script.source
    if not source.files:
        raise InputError(f"The function {source.name} has no file to copy. Save it as a script, and name that.")
    if strategy.saved:
        raise InputError(f"{strategy.name} plays by its own weights, which a script cannot hold. Leave out --save.")
    if path.suffix != ".py" or not os.path.isdir(path.parent):
        raise InputError(f"Cannot save a script as {path}. Name a .py file in a folder that exists.")
    if os.path.exists(path) and not _is_unedited(read_script(path)):
        raise InputError(f"{path} exists, and is not as tacosim wrote it. Choose another name.")
    needs_its_folder = source.path and (len(source.files) > 1 or source.data)
    if needs_its_folder and path.parent.resolve() != Path(str(source.path)).parent.resolve():
        raise InputError(f"{source.name} uses files beside it, so save its copy in the same folder.")


def save_script(strategy: Strategy, path: Path, params: Params, more: str = "") -> None:
    """A user's script is copied, and a built-in is called. `more` follows the parameters."""
    script = strategy.script
    if script.source.built_in:
        arguments = "view, move" if script.form == "rate" else "view, moves"
        package, _, name = script.function.__module__.rpartition(".")
        text = f"from {package} import {name}\n\n\ndef {script.form}({arguments}):\n"
        text += f"    return {name}.{script.form}({arguments})\n"
    else:
        text = script.source.files[Path(str(script.source.path)).name].replace("\r\n", "\n")
    values = "".join(f'    "{name}": {value!r},\n' for name, value in params.items())
    text = _marked(f"{text.rstrip()}\n\n\nPARAMS = {{\n{values}}}\n{more}")
    encoding = tokenize.detect_encoding(io.BytesIO(text.encode()).readline)[0]  # which the script may name
    check_destination(strategy, path)  # the search has taken a while
    with naming_failure(f"write {path}", f"It was to hold {params} {more}"):
        write_whole(path, lambda file: file.write(text.encode(encoding)))


def _trial(
    request: Request, lineup: list[Strategy], players: int, games: int, generation: int, candidates: list[Params]
) -> list[int]:
    """Each candidate's wins on deals that the generation shares, and that no other part of the study sees."""
    arms = [request.arm(str(n), [lineup[0].but(each), *lineup[1:]], players) for n, each in enumerate(candidates)]
    plan = replace(plan_of(request, Field(), arms), seed=scramble(request.seed, ~generation), games=games)
    (level,) = play_aside(request, made_ready(plan, request.pace))
    return [level.sums[str(number)][1] for number in range(len(arms))]


def _stored_choice(request: Request, search: tuple[list[str], int, int], before: Plan) -> Params | None:
    """What the same search found earlier. Other work in the folder is refused before any is done."""
    if request.out is None:
        return None
    with earlier_work(request.out) as store:
        if store is None:
            return None
    spec = store.plan.spec
    is_same_search = (list(spec.get("params", ())), spec.get("generations"), spec.get("trial_games")) == search
    differing = differences(replace(store.plan, arms=store.plan.arms[:1]), before)
    if not is_same_search or set(differing) - {"games", "precision", "study", "spec"}:
        raise InputError(f"{request.out} holds other work. Name a new folder for --out.")
    return {name: tuned for name, (_, tuned) in spec["params"].items()}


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
    request = TeachingRequest(game or _only_game(script), options)
    field = request.named(against) or ["master" if request.game.definition else "casual"]
    lineup = load_strategies(request.game, [script, *field])
    players = request.table_size(lineup if len(field) > 1 else lineup[:1])
    names = _tunable(lineup[0], [name.strip() for each in as_list(only) for name in each.split(",")])
    path = Path(save).expanduser() if save else None
    if path:
        check_destination(lineup[0], path)
    before = request.plan([request.arm("before", lineup, players)])
    trial_size = game_count(trial_games, "trial_games") if trial_games else min(max(before.games // 20, 200), 50_000)
    tuned = _stored_choice(request, (names, whole("generations", generations, 1, 10_000), trial_size), before)
    if tuned is None:
        made_ready(before, request.pace)
        with progress_bar("Tuning", generations, request.pace.progress) as show:
            play = functools.partial(_trial, request, lineup, players, trial_size)

            def wins(generation: int, candidates: list[Params]) -> list[int]:
                show(generation)
                return play(generation, candidates)

            tuned = optimise(lineup[0], names, generations, request.seed, wins)
    best = lineup[0].but(tuned)
    if path:
        save_script(best, path, best.params)
        notify(f"Wrote {path}.")
    arms = [before.arms[0], request.arm("tuned", [best, *lineup[1:]], players)]
    params = {name: (lineup[0].params[name], best.params[name]) for name in names}
    own = {"against": typed(lineup[1:]), "only": as_list(only), "generations": generations, "trial_games": trial_size}
    study = Tune(params, typed([best])[0], generations, trial_size)
    return carry_out(request, plan_of(request, study, arms, *typed(lineup[:1]), names_game=True, **own))
