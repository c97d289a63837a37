"""`train`: a player that learns these rules by playing them, then a fair test on fresh deals."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from tacosim.errors import InputError, TacosimError, naming_failure, notify
from tacosim.files import write_whole
from tacosim.games import GameName
from tacosim.learn.players import SUFFIX, SavedPlayer, read_player
from tacosim.options import Options, StrategySpecs
from tacosim.render.findings import Chart, Column, Dots, Findings, Lines, plus_minus, shown, tabulate
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import game_count
from tacosim.runs.request import DEFAULT_GAMES, Request, typed
from tacosim.stats.estimates import Estimate, share, wilson
from tacosim.stats.metrics import terms
from tacosim.studies.driver import Result, carry_out, earlier_work, plan_of
from tacosim.studies.study import Level, payoff_column
from tacosim.studies.tournament import Field
from tacosim.text import listed
from tacosim.training.course import Course, as_strategy, identity, trained
from tacosim.training.jobs import TeachingRequest
from tacosim.training.loop import read_checkpoint

MOST_TEST_GAMES = 40_000


@dataclass(frozen=True)
class Train(Field):
    name = "train"
    budget: int
    curve: Sequence[tuple[int, Sequence[tuple[int, int]]]]  # the games so far, with wins and games against each rival
    is_counter: bool
    saved: str

    def findings(self, levels: Sequence[Level]) -> Findings:
        (level,) = levels
        arms = level.plan.arms
        name, par, words = arms[0].lineup[0].label, arms[0].par, terms(arms[0])
        won = {arm.name: level.sums.moments(str(number)) for number, arm in enumerate(arms)}
        rates, beside = {rival: share(each) for rival, each in won.items()}, "against" if arms[0].sides > 1 else "with"
        columns = [
            Column("strategy"),
            Column("against", beside.title()),
            Column("games"),
            Column("wins", is_optional=True),
        ]
        columns += [payoff_column(arms[0]), Column("edge", "Above par (points)", signed=True, is_optional=True)]
        rows = [
            (
                name,
                rival,
                level.games,
                None if rate.in_points else won[rival].totals[0],
                rate,
                par and rate.scaled(1, -par),
            )
            for rival, rate in rates.items()
        ]
        curve = [
            (games, rival, Estimate(total / count, in_points=True) if level.sums.has_stakes else wilson(total, count))
            for games, counts in self.curve
            for rival, (total, count) in zip(rates, counts)
        ]
        series = {f"{beside} {rival}": [rate for _, other, rate in curve if other == rival] for rival in rates}
        results = listed([f"{shown(rate)}{words.unit} {beside} {rival}" for rival, rate in rates.items()])
        even = f"; par is {par:.1%}".replace(".0%", "%") if par else ""
        sentences = [f"After {self.budget:,} games of training, {name} wins {results}{even}."]
        if self.is_counter and par:
            edge = rates[arms[0].name].scaled(1, -par)
            size = plus_minus(edge, signed=True)
            found = f"is {size} points above par" if edge.low > 0 else f"found no clear edge over par: {size} points"
            sentences.insert(
                0, f"A counter trained against {arms[0].name} {found}. That is a lower bound on how exploitable it is."
            )
        panels = (
            Lines(
                "The learning curve",
                "Games of training",
                words.title,
                [games for games, _ in self.curve],
                series,
                reference=par,
            ),
            Dots("On fresh deals", words.title, list(series), {"": list(rates.values())}, reference=par),
        )
        curve_columns = [Column("games", "Games"), Column("against", beside.title()), payoff_column(arms[0])]
        return Findings(
            "a training",
            [*sentences, f"The player is saved in {self.saved}."],
            [tabulate("test", "", columns, rows), tabulate("curve", "As it learnt", curve_columns, curve)],
            Chart(sentences[0], panels),
            notes=["The intervals do not cover the luck of training."],
            headline=list(rates.values()),
        )


def _target(request: Request, save: str | os.PathLike[str] | None, players: int) -> Path:
    stem = f"{request.game.name}-{players}"
    names = (f"{stem}-{number}{SUFFIX}" if number > 1 else stem + SUFFIX for number in range(1, 10**6))
    path = Path(save).expanduser() if save else Path(next(name for name in names if not os.path.exists(name)))
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"A saved player's name ends in {SUFFIX}. Try --save {path}{SUFFIX}.")
    with naming_failure(f"write to {path}", "Choose another --save."):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(probe := path.with_name(f"{path.name}.checkpoint-probe"), lambda file: None)
        probe.unlink()
    return path


def _start(request: Request, start: Any, players: int) -> Strategy:
    """The player to start from. An untrained one plays at random."""
    word = str(start).strip().lower()
    if word not in ("master", "scratch") and not word.endswith(SUFFIX):
        raise InputError(f"start cannot be '{start}'. Write master, scratch or the path of a saved player.")
    strategy = load_strategies(request.game, "random" if word == "scratch" else [start])[0]
    return replace(strategy, saved=request.master(request.rules, players)) if word == "master" else strategy


def _train_or_reuse(request: Request, course: Course, rivals: list[list[Strategy]], path: Path) -> SavedPlayer:
    """The same command again goes on from its checkpoint, or finds its player. No other file is overwritten."""
    checkpoint = path.with_name(f"{path.name}.checkpoint")
    earlier = read_player(request.game, path) if path.exists() else None
    if "seed" not in request.options and (earlier or checkpoint.exists()):
        request.seed = earlier.history.get("seed", request.seed) if earlier else read_checkpoint(checkpoint)[0].seed
    course = replace(course, seed=request.seed)
    if earlier and earlier.history.get("identity") != identity(request, course):
        raise InputError(f"{path} holds another player, which is never overwritten. Choose another --save.")
    if earlier:
        notify(f"Reusing the player in {path}.")
        return earlier
    player = trained(request, course, rivals, checkpoint)
    with naming_failure(f"write the player to {path}", "Make room, and train again.", kind=TacosimError):
        write_whole(path, lambda file: file.write(player.content))
    checkpoint.unlink(missing_ok=True)
    return player


def train(
    game: GameName,
    *,
    against: StrategySpecs = None,
    start: str | os.PathLike[str] = "master",
    save: str | os.PathLike[str] | None = None,
    test_games: int | str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Train a player for `games` games, against itself or as a best response to `against`, and save it."""
    request = TeachingRequest(game, options)
    field = load_strategies(request.game, request.named(against))
    players = request.table_size([*field[:1], *field] if len(field) > 1 else field)
    first = _start(request, start, players)
    request.arm("", [first, *field], players)  # refuses a table that cannot be played
    path = _target(request, save, players)
    if request.out:  # checked before the training, so that none is wasted
        with earlier_work(request.out) as store:
            if store and not path.exists():
                raise InputError(f"{request.out} holds other work. Name a new folder for --out.")
    own = {"against": typed(field), "start": first.saved_as or str(start), "save": os.path.abspath(path)}
    field = [request.having_learnt(each, players) for each in field]
    course = Course(first.saved, [request.rules], players, request.pace.games or DEFAULT_GAMES, field)
    request.pace.games = game_count(test_games, "test_games") if test_games else min(course.games, MOST_TEST_GAMES)
    # In a user's game, casual leans on a master that would first have to be trained.
    scripted = load_strategies(request.game, "random" if request.game.definition else "casual")
    rivals: dict[str, list[Strategy]] = {}
    for lineup in filter(None, (field, [first], scripted)):
        rivals.setdefault(listed([each.label for each in lineup]), lineup)
    player = _train_or_reuse(request, course, list(rivals.values()), path)
    learnt = as_strategy(request, player, path.name, os.path.abspath(path))
    arms = [request.arm(name, [learnt, *lineup], players) for name, lineup in rivals.items()]
    study = Train(course.games, player.history["curve"], bool(field), str(path))
    plan = plan_of(request, study, arms, games=course.games, **own)
    # The player that it started from is a yardstick, and so stays as it was.
    return carry_out(request, replace(plan, size_option="--test-games", adaptation=None, is_ready=True))
