"""Who is trained for what: for `train`, for new rules, and for a user's game."""

import contextlib
import functools
import itertools
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from tacosim.engine.game import Game
from tacosim.errors import InputError, Interrupted, notify
from tacosim.files import write_whole
from tacosim.games import code_of_game
from tacosim.houserules.resolve import default_rules
from tacosim.houserules.settings import Rules
from tacosim.jit import cache
from tacosim.jit.build import JIT_DISABLED
from tacosim.jit.intrinsics import scramble
from tacosim.learn.network import Weights, load_weights, untrained
from tacosim.learn.players import SUFFIX, SavedPlayer, read_player
from tacosim.runs.batches import BatchPlayer, Threads, batches_in_order
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import INTERPRETED, SEED_STEP, Arm, Networks, Pace, Plan, network_keys
from tacosim.runs.request import Request
from tacosim.runs.rows import Rows, Sums, merged
from tacosim.runs.survey import survey
from tacosim.scripts.identity import digest
from tacosim.training.loop import Practice, Schedule, Training, carry_out_training, usual_schedule
from tacosim.waiting import POLL_SECONDS, progress_bar, signals_deferred

# Training a player at a study's table: for `train`, for --adapt, and for the shipped players.

# None of these shares its deals with the study that follows.
PRACTICE_SEEDS, CURVE_SEEDS, EXAM_SEEDS = -1, -2, -3
MOST_CURVE_GAMES = 4000


@dataclass(frozen=True)
class Course:
    """What to train."""

    start: SavedPlayer | None  # None for scratch
    rules: Sequence[Rules]  # the games are shared equally among these
    players: int
    games: int
    field: Sequence[Strategy] = ()  # the other seats; without them, it plays itself
    schedule: Schedule | None = None
    seed: int = 0


def as_strategy(request: Request, player: SavedPlayer, name: str, saved_as: str | None = None) -> Strategy:
    return replace(load_strategies(request.game, "master")[0], name=name, saved=player, saved_as=saved_as)


def _plan(
    request: Request, course: Course, learner: Strategy, fields: Sequence[Sequence[Strategy]], seeds: int
) -> Plan:
    tables = [
        (rules, request.seated([learner, *field], rules, course.players)) for field in fields for rules in course.rules
    ]
    arms = [
        request.pool_arm(
            str(number),
            lineup,
            course.players,
            rules,
            seed_offset=number * SEED_STEP,
            fixed_seats=request.fixed_seats and seeds != EXAM_SEEDS and len(set(map(id, lineup))) > 1,
        )
        for number, (rules, lineup) in enumerate(tables)
    ]
    return replace(request.plan(arms), seed=scramble(course.seed, seeds), precision=None)


def _first_entrants_wins(plan: Plan, batch: list[Rows]) -> Sums:
    return {rows.arm.name: [int(rows.first_payoff().sum())] for rows in batch}


def _wins(request: Request, player: BatchPlayer, weights: Weights, games: int) -> list[list[int]]:
    plan, sums = player.plan, Sums()
    load_weights(player.contestants.network(plan.arms[0], plan.arms[0].lineup[0]), weights)
    with contextlib.closing(Threads(player.fork(), request.pace.workers, request.pace.timeout)) as threads:
        for batch in filter(None, batches_in_order(plan, threads, 0, games)):
            sums = merged(sums, batch.sums)
    return [[sums[arm.name][0], games] for arm in plan.arms]


def win_rate(request: Request, course: Course, player: SavedPlayer, field: Sequence[Strategy], games: int) -> float:
    """How often a player wins against a field at the course's table, on deals that no training saw."""
    plan = _plan(request, course, as_strategy(request, player, "learner"), [field], EXAM_SEEDS)
    batches = BatchPlayer(plan, request.scripts, _first_entrants_wins, keeps_rows=False)
    ((wins, _),) = _wins(request, batches, player.weights, games)
    return wins / games


def identity(request: Request, course: Course) -> str:
    field = [(each.label, each.script.digest, each.saved and each.saved.key) for each in course.field]
    rules = [list(each.items()) for each in course.rules]
    table = (request.game.identity, request.game.version, rules, course.players, request.fixed_seats and bool(field))
    return digest(table, course.start and course.start.key, course.games, field, course.schedule, course.seed)


def set_up(
    request: Request, course: Course, rivals: Sequence[Sequence[Strategy]] = (), checkpoint: Path | None = None
) -> Callable[[Callable[[int], None], Sequence[int]], SavedPlayer]:
    """Load and compile what a training needs. Any thread can then carry it out, as `carry_out_training` is called."""
    game, rules, players = request.game, course.rules[0], course.players
    if course.start:
        start = course.start.weights_for(rules, players)
    else:
        start = untrained(game.encoding, len(game.encoding.kinds(rules)), players, course.seed)
    distinct_rules = [each for number, each in enumerate(course.rules) if each not in course.rules[:number]]
    first = SavedPlayer(game, start, players, distinct_rules, course.games, is_learning=True)
    learner = as_strategy(request, first, "learner")
    measure = None
    if rivals:
        curve_plan = _plan(request, replace(course, rules=[rules]), learner, rivals, CURVE_SEEDS)
        curve_player = BatchPlayer(curve_plan, request.scripts, _first_entrants_wins, keeps_rows=False)
        curve_games = max(1, min(MOST_CURVE_GAMES, course.games // 50))
        measure = functools.partial(_wins, request, curve_player, games=curve_games)
    plan, name = _plan(request, course, learner, [course.field], PRACTICE_SEEDS), identity(request, course)
    schedule = course.schedule or usual_schedule(request, rules, players, course.start is None, not course.field)
    practice = Practice(plan, request.scripts, request.pace, 0 if course.field else schedule.endings)
    training = Training(
        start, course.games, len(plan.arms), schedule, practice.play, measure, checkpoint, name, course.seed
    )

    def train(advance: Callable[[int], None], signals: Sequence[int]) -> SavedPlayer:
        with contextlib.closing(practice):
            weights, curve = carry_out_training(training, advance, signals)
        history = {"identity": name, "seed": course.seed, "against": [each.label for each in course.field]}
        return SavedPlayer(game, weights, players, distinct_rules, course.games, history | {"curve": curve})

    return train


@contextlib.contextmanager
def watched(label: str, games: int, pace: Pace) -> Iterator[tuple[Callable[[int], None], list[int]]]:
    """Yields what counts the games of some trainings, and the signals that should stop them."""
    # The optimiser's matrices are small, and idle threads of BLAS would take the cores from the games.
    with threadpool_limits(1), signals_deferred() as signals, progress_bar(label, games, pace.progress) as show:
        counts: list[int] = []

        def advance(more: int) -> None:
            counts.append(more)
            show(sum(counts))

        yield advance, signals


def trained(
    request: Request, course: Course, rivals: Sequence[Sequence[Strategy]] = (), checkpoint: Path | None = None
) -> SavedPlayer:
    """Train a player on every core. Its history has the learning curve against each field of `rivals`."""
    train = set_up(request, course, rivals, checkpoint)
    with watched("Training", course.games, request.pace) as (advance, signals):
        return train(advance, signals)


# The trainings that come before a plan's games: master learning new rules, or a user's game.
#
# Their players are kept in the cache, and one that was stopped goes on from its checkpoint.

# A user's game is first learnt in about so many decisions. The other four trainings, each adaptation, and the training
# of an interpreted game get a share.
DECISIONS, LATER_SHARE, INTERPRETED_SHARE = 40_000_000, 0.125, 0.002
FEWEST_GAMES, MOST_GAMES = 100, 3_000_000
EXAM_GAMES = 2000  # shared among the trainings
LEARNT_ODDS = 2  # a network that knows the rules beats casual players at this many times the odds of par
UNTRAINED = "it was not trained for them"

_METHOD = cache.source_hash([Path(__file__).with_name("gradient.py"), Path(__file__).with_name("loop.py")])
_PLAYERS: dict[Path, SavedPlayer] = {}


def _path(name: str) -> Path:
    return cache.cache_folder() / f"{name}{SUFFIX}"


def _name(kind: str, game: Game, *more: object) -> str:
    """A kept player is trained again if the engine, its inputs or the method of training have changed."""
    code = (game.engine.deal, game.engine.apply, game.engine.observe, game.encoding.encode, game.encoding.oddness_of)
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


def _train_side_by_side(game: Game, pace: Pace, courses: Mapping[str, Course], label: str) -> None:
    """Trainings are independent, and give the same weights on any number of cores, so each core takes one."""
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
                    if len(courses) > 1 and not pace.progress:
                        notify(f"{label}: {sum(_path(name) in _PLAYERS for name in courses)} of {len(courses)} done.")
            if waiting:
                raise Interrupted(
                    "Stopped between two trainings. The same command goes on from there.", None, signals[0]
                )
        except BaseException:
            signals.append(0)  # which stops the others at a checkpoint
            raise


class TeachingRequest(Request):
    """A request that can teach master a user's game. That is kept until the game changes."""

    def _budget(self, rules: Rules, players: int, share: float) -> int:
        """The games to train for, from the length of random ones."""
        code = code_of_game(self.game)
        share *= 1 if code and code.entry else INTERPRETED_SHARE
        games = min(DECISIONS / survey(self.game, rules, players).decisions, MOST_GAMES) * share
        return int(max(FEWEST_GAMES, float(f"{games:.2g}")))

    def adaptation_games(self, rules: Rules, players: int) -> int:
        if self.game.definition is None:
            return super().adaptation_games(rules, players)
        return self._budget(default_rules(self.game), players, LATER_SHARE)

    def master(self, rules: Rules, players: int, training: int = 1) -> SavedPlayer:
        game = self.game
        if game.definition is None:
            return super().master(rules, players, training)
        name = _name("master", game, game.identity, players, training, DECISIONS)
        if not _kept(game, name):
            own = default_rules(game)
            course = Course(
                None, [own], players, self._budget(own, players, 1 if training == 1 else LATER_SHARE), seed=training
            )
            which = "" if training == 1 else f", training {training}"
            notify(
                f"Teaching master {game.title} for {players} {'player' if players == 1 else 'players'}{which}: "
                f"{course.games:,} games. It is kept until the game changes."
            )
            _train_side_by_side(game, self.pace, {name: course}, "Training")
        return _PLAYERS[_path(name)]

    def having_learnt(self, strategy: Strategy, players: int) -> Strategy:
        """A strategy with the network that it would play these rules by, for a table that no study prepares."""
        if strategy.saved or not strategy.is_learned:
            return strategy
        plan = adapted(self.plan([self.pool_arm("", [strategy], players)]), self.pace)
        return replace(strategy, saved=plan.networks[plan.arms[0].networks_of(str(plan.arms[0].lineup[0].network))[0]])


def _announce(courses: Sequence[Course]) -> None:
    games, tables = courses[0].games, len({(repr(course.rules), course.players) for course in courses})
    trainings = "1 training" if len(courses) == 1 else f"{len(courses):,} trainings"
    notify(
        f"master first learns {'these rules' if tables == 1 else f'{tables} sets of rules'}: {trainings} of {games:,} "
        f"games, {len(courses) * games:,} games in all. They are kept for next time, and --adapt 0 skips them."
    )


def adapted(plan: Plan, pace: Pace) -> Plan:
    """The plan with its networks trained further. Arms with the same rules and table size share their trainings."""
    if plan.adaptation is None:
        return plan
    adaptation, request, courses = plan.adaptation, _request(plan.game, pace, 1), dict[str, Course]()

    def names_of(arm: Arm, key: str) -> list[str]:
        own = [
            Course(
                plan.networks[start], [arm.rules], arm.players, adaptation.games, seed=scramble(adaptation.seed, number)
            )
            for number, start in zip(range(plan.trainings), itertools.cycle(arm.networks_of(key)))
        ]
        names = [_name("adapted", plan.game, identity(request, course)) for course in own]
        courses.update(zip(names, own))
        return names

    by_arm = [
        {
            each.network: names_of(arm, each.network)
            for each in arm.lineup
            if each.network and (adaptation.includes_saved or not each.saved_as)
        }
        for arm in plan.arms
    ]
    if missing := {name: course for name, course in courses.items() if not _kept(plan.game, name)}:
        _announce(list(missing.values()))
        _train_side_by_side(plan.game, pace, missing, "Learning")
    players = {name: _PLAYERS[_path(name)] for name in courses}
    arms = tuple(
        replace(arm, trainings={key: [players[name].key for name in names] for key, names in own.items()})
        for arm, own in zip(plan.arms, by_arm)
    )
    known = {**plan.networks, **{each.key: each for each in players.values()}}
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
