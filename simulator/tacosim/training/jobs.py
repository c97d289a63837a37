"""The trainings that come before a plan's games: master learning new rules, or a user's game.

Their players are kept in the cache, and one that was stopped goes on from its checkpoint.
"""

import contextlib
import functools
import itertools
import math
import statistics
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from tacosim.engine.game import Game
from tacosim.errors import InputError, Interrupted, notify
from tacosim.files import write_whole
from tacosim.games import code_of_game, find_game
from tacosim.houserules.resolve import default_rules
from tacosim.houserules.settings import Rules
from tacosim.jit import cache
from tacosim.jit.build import JIT_DISABLED
from tacosim.jit.intrinsics import scramble
from tacosim.learn.players import SUFFIX, SavedPlayer, parse_player, read_player
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import INTERPRETED, Adaptation, Arm, Networks, Pace, Plan, network_keys
from tacosim.runs.remote import Workers, check_installation, installation_hash
from tacosim.runs.request import Request
from tacosim.runs.survey import survey
from tacosim.scripts.identity import digest
from tacosim.text import counted
from tacosim.training.course import Course, identity, set_up, watched, win_rate
from tacosim.training.loop import BRISK
from tacosim.waiting import POLL_SECONDS

# A user's game is first learnt in about so many decisions. The other four trainings, each adaptation, and the training
# of an interpreted game get a share.
DECISIONS, LATER_SHARE, INTERPRETED_SHARE = 40_000_000, 0.125, 0.002
FEWEST_GAMES = 100
ENOUGH_GAMES, ENOUGH_DECISIONS = 800_000, 4_000_000  # a short game stops once it has had both
EXAM_GAMES = 2000  # shared among the trainings
LEARNT_ODDS = 2  # a network that knows the rules beats casual players at this many times the odds of par
# Unless the user sets its length, an adaptation comes in stages. Each has a share of the games, and the gain in its
# chance to win that earns a next stage.
STAGES, FEWEST_IN_STAGES = ((0.1, 0.01), (0.4, 0.08), (0.5, math.inf)), 8000
STAGE_EXAM_GAMES = 8000  # shared among the trainings
UNTRAINED = "it was not trained for them"
STOPPED = "Stopped between two trainings. The same command goes on from there."

_METHOD = cache.source_hash(Path(__file__).with_name(f"{name}.py") for name in ("gradient", "loop"))
_PLAYERS: dict[Path, SavedPlayer] = {}
_SETTING_UP = threading.Lock()


def _path(name: str) -> Path:
    return cache.cache_folder() / f"{name}{SUFFIX}"


def _name(kind: str, game: Game, *more: object) -> str:
    """A kept player is trained again if the engine, its inputs or the method of training have changed."""
    engine, encoding = game.engine, game.encoding
    code = (engine.deal, engine.apply, engine.rare_rules, engine.observe, encoding.encode, encoding.oddness_of)
    return f"{kind}-{digest(cache.code_digest(code), _METHOD, *more)}"


def _kept(game: Game, name: str) -> SavedPlayer | None:
    if _path(name) not in _PLAYERS:
        with contextlib.suppress(InputError):
            _PLAYERS[_path(name)] = read_player(game, _path(name))
            cache.keep(_path(name))
    return _PLAYERS.get(_path(name))


def _train_and_keep(name: str, train: Callable[[], SavedPlayer]) -> None:
    """Without a cache that can be written, the next process trains the player again."""
    player = _PLAYERS[_path(name)] = train()
    with contextlib.suppress(OSError):
        write_whole(_path(name), lambda file: file.write(player.content))
        _path(name).with_suffix(".checkpoint").unlink(missing_ok=True)


def _request(game: Game, pace: Pace, workers: int) -> Request:
    return Request(game, {"seed": 0, "workers": workers, "timeout": pace.timeout})


def _train_on_worker(installation: str, game: tuple[Any, ...], start: bytes, course: Course, timeout: float) -> bytes:
    """The game and the players travel as their stored forms."""
    check_installation(installation)
    request = Request(find_game(*game), {"seed": 0, "workers": 1, "timeout": timeout})
    with _SETTING_UP:
        train = set_up(request, replace(course, start=parse_player(start, "A network") if start else None))
    with threadpool_limits(1):
        return train(lambda games: None, ()).content


def _train_on_cluster(game: Game, pace: Pace, courses: Mapping[str, Course], label: str) -> None:
    games = sum(course.games for course in courses.values())
    with watched(label, games, pace) as (advance, signals), contextlib.closing(Workers(pace.scheduler)) as workers:
        futures = {}
        for name, course in courses.items():
            parts = (
                (game.name, game.definition),
                course.start.content if course.start else b"",
                replace(course, start=None),
            )
            futures[name] = workers.call(_train_on_worker, installation_hash(), *parts, pace.timeout)
        for name, future in futures.items():
            while not (content := workers.result(future)):
                if signals:
                    raise Interrupted(STOPPED, None, signals[0])
            _train_and_keep(name, functools.partial(parse_player, content, "A trained network"))
            advance(courses[name].games)


def _train_side_by_side(game: Game, pace: Pace, courses: Mapping[str, Course], label: str) -> None:
    """Trainings are independent, and give the same weights on any number of cores, so each core takes one."""
    if pace.scheduler is not None:
        return _train_on_cluster(game, pace, courses, label)
    waiting, running = list(courses.items()), set[Future[None]]()
    games = sum(course.games for course in courses.values())
    with watched(label, games, pace) as (advance, signals), ThreadPoolExecutor(pace.workers) as pool:
        try:
            while running or (waiting and not signals):
                while waiting and len(running) < pace.workers and not signals:
                    cores = max(1, pace.workers // len(waiting))
                    name, course = waiting.pop(0)
                    checkpoint = _path(name).with_suffix(".checkpoint") if cache.is_writable() else None
                    train = set_up(_request(game, pace, cores), course, (), checkpoint)
                    running.add(pool.submit(_train_and_keep, name, functools.partial(train, advance, signals)))
                finished, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    future.result()
            if signals:
                raise Interrupted(STOPPED, None, signals[0])
        except BaseException:
            signals.append(0)  # which stops the others at a checkpoint
            raise


class TeachingRequest(Request):
    """A request that can teach master a user's game. That is kept until the game changes."""

    def _budget(self, rules: Rules, players: int, share: float) -> int:
        """The games to train for, from the length of random ones."""
        code = code_of_game(self.game)
        decisions = survey(self.game, rules, players).decisions
        enough = max(ENOUGH_GAMES, ENOUGH_DECISIONS / decisions)
        games = min(DECISIONS / decisions * share, enough * math.sqrt(share))
        games *= 1 if code and code.entry else INTERPRETED_SHARE
        return int(max(FEWEST_GAMES, float(f"{games:.2g}")))

    def adaptation_games(self, rules: Rules, players: int) -> int:
        if self.game.definition is None:
            return super().adaptation_games(rules, players)
        return self._budget(default_rules(self.game), players, LATER_SHARE)

    def master(self, rules: Rules, players: int, training: int = 1) -> SavedPlayer:
        game = self.game
        if game.definition is None:
            return super().master(rules, players, training)
        own, numbers = default_rules(game), range(2, max(training, self.trainings) + 1) if training > 1 else [1]
        names = {each: _name("master", game, game.identity, players, each, DECISIONS) for each in numbers}
        wanted = [each for each in numbers if each == training or each <= self.trainings]
        if missing := [each for each in wanted if not _kept(game, names[each])]:
            games = self._budget(own, players, 1 if training == 1 else LATER_SHARE)
            which = "" if training == 1 else f", {counted(len(missing), 'more time')}"
            notify(
                f"Teaching master {game.title} for {counted(players, 'player')}{which}: {games:,} games. "
                "It is kept until the game changes."
            )
            courses = {names[each]: Course(None, [own], players, games, seed=each) for each in missing}
            _train_side_by_side(game, self.pace, courses, "Training")
        return _PLAYERS[_path(names[training])]

    def having_learnt(self, strategy: Strategy, players: int) -> Strategy:
        """A strategy with the network that it would play these rules by, for a table that no study prepares."""
        if strategy.saved or not strategy.is_learned:
            return strategy
        plan = adapted(self.plan([self.pool_arm("", [strategy], players)]), self.pace)
        return replace(strategy, saved=plan.networks[plan.arms[0].networks_of(str(plan.arms[0].lineup[0].network))[0]])


def _announce(courses: Sequence[Course], adaptation: Adaptation) -> None:
    tables, most = len({(repr(course.rules), course.players) for course in courses}), "up to " * adaptation.may_stop
    notify(
        f"master first learns {'these rules' if tables == 1 else f'{tables} sets of rules'}: "
        f"{counted(len(courses), 'training')} of {most}{adaptation.games:,} games. They are kept for next time, and "
        "--adapt 0 skips them."
    )


def _adapted_players(
    plan: Plan, pace: Pace, adaptation: Adaptation, starts: list[list[Course]]
) -> list[list[SavedPlayer]]:
    """`starts` has the trainings of each network at each table. Those of one table all get the same stages."""
    is_staged = adaptation.may_stop and adaptation.games >= FEWEST_IN_STAGES
    schedule = BRISK if is_staged and not plan.game.definition else None
    request, is_announced = _request(plan.game, pace, 1), False
    learning, players = dict(enumerate(starts)), dict[int, list[SavedPlayer]]()
    for stage, (share, enough) in enumerate(STAGES if is_staged else [(1, math.inf)]):
        exam, games = STAGE_EXAM_GAMES // plan.trainings if enough < math.inf else 0, int(share * adaptation.games)
        courses, names = dict[str, Course](), dict[int, list[str]]()
        for table, group in learning.items():
            own = [
                replace(each, games=games, seed=each.seed + stage, schedule=schedule, exam_games=exam) for each in group
            ]
            names[table] = [_name("adapted", plan.game, identity(request, each), exam) for each in own]
            courses |= zip(names[table], own)
        if missing := {name: course for name, course in courses.items() if not _kept(plan.game, name)}:
            if not is_announced:
                _announce(list(missing.values()), adaptation)
            _train_side_by_side(plan.game, pace, missing, "Learning")
            is_announced = True
        players |= {table: [_PLAYERS[_path(name)] for name in own] for table, own in names.items()}
        learning = {
            table: [replace(course, start=player) for course, player in zip(group, players[table])]
            for table, group in learning.items()
            if exam and statistics.mean(each.history["gain"] for each in players[table]) >= enough
        }
    return list(players.values())


def adapted(plan: Plan, pace: Pace) -> Plan:
    """The plan with its networks trained further. Arms with the same rules and table size share their trainings."""
    if (adaptation := plan.adaptation) is None:
        return plan
    learners = [
        (arm, key)
        for arm in plan.arms
        for key in dict.fromkeys(each.network for each in arm.lineup if adaptation.includes_saved or not each.saved_as)
        if key
    ]
    starts = [
        [
            Course(plan.networks[start], [arm.rules], arm.players, 0, seed=scramble(adaptation.seed, number))
            for number, start in zip(range(plan.trainings), itertools.cycle(arm.networks_of(key)))
        ]
        for arm, key in learners
    ]
    known, trainings = dict(plan.networks), {arm.name: dict[str, list[str]]() for arm in plan.arms}
    for (arm, key), players in zip(learners, _adapted_players(plan, pace, adaptation, starts)):
        known |= {each.key: each for each in players}
        trainings[arm.name][key] = [each.key for each in players]
    arms = tuple(replace(arm, trainings=trainings[arm.name]) for arm in plan.arms)
    return replace(plan, arms=arms, networks=Networks({key: known[key] for key in network_keys(arms)}))


def _exam(request: Request, plan: Plan, arm: Arm, key: str) -> float:
    """The mean payoff of a network's trainings against casual players."""
    casual, games = load_strategies(plan.game, "casual"), EXAM_GAMES // arm.training_count
    return statistics.mean(
        win_rate(request, Course(None, [arm.rules], arm.players, 0, seed=number), plan.networks[each], casual, games)
        for number, each in enumerate(arm.networks_of(key))
    )


def _why_unlearnt(plan: Plan, pace: Pace, arm: Arm, key: str, sets_exam: bool) -> str:
    if (code := code_of_game(plan.game)) and not code.entry and not JIT_DISABLED:
        return INTERPRETED
    if plan.networks[key].is_trained_for(arm.rules, arm.players):
        return ""
    if not plan.networks[arm.networks_of(key)[0]].is_trained_for(arm.rules, arm.players):
        return UNTRAINED
    request = TeachingRequest(plan.game, {"seed": 0, "workers": pace.workers, "timeout": pace.timeout})
    if not sets_exam:
        return ""
    if plan.game.definition:  # no bar suits every game, so it must have had as long as its other trainings
        wanted = request.adaptation_games(arm.rules, arm.players)
        is_brief = plan.adaptation and plan.adaptation.games < wanted
        return f"this game needs {wanted:,} games of training" if is_brief else ""
    if (rate := _exam(request, plan, arm, key)) >= LEARNT_ODDS / (LEARNT_ODDS + arm.sides - 1):
        return ""
    return (
        f"after its training it wins only {rate:.0%} against casual players, where par is {1 / arm.sides:.0%}; "
        "it needs longer, or else skill counts for little there"
    )


def made_ready(plan: Plan, pace: Pace, sets_exam: bool = False) -> Plan:
    """Adapt a plan's networks, and flag the arms whose networks still do not know their rules."""
    if plan.is_ready:
        return plan
    plan, reasons = adapted(plan, pace), dict[tuple[str, str, int], str]()

    def reason(arm: Arm, key: str) -> str:
        table = (key, repr(arm.rules), arm.players)
        if table not in reasons:
            reasons[table] = _why_unlearnt(plan, pace, arm, key, sets_exam)
        return reasons[table]

    def flagged(arm: Arm) -> Arm:
        found = (reason(arm, entrant.network) for entrant in arm.lineup if entrant.network)
        return replace(arm, unlearnt=next(filter(None, found), ""))

    return replace(plan, arms=tuple(map(flagged, plan.arms)), is_ready=True)
