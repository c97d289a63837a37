"""Watching scripts: comparing their two forms, noticing one that is stuck, and saying why one failed."""

import ast
import contextlib
import ctypes
import functools
import inspect
import math
import random
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import wait
from dataclasses import replace
from typing import Any, NamedTuple

import numba
import numpy as np
from numba._helperlib import rnd_get_np_state_ptr, rnd_get_py_state_ptr  # type: ignore[attr-defined]

from tacosim import limits
from tacosim.engine import loop
from tacosim.engine.plainview import moves_of
from tacosim.engine.records import MEMORY_SLOTS, Record, blank
from tacosim.errors import GameFault, ScriptError, StuckScript, warn
from tacosim.houserules.settings import new_card_names
from tacosim.jit.cache import cache_folder
from tacosim.jit.intrinsics import as_argument, copy
from tacosim.learn.network import Weights, parts_in_use
from tacosim.learn.players import SUFFIX
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.seats import Asker, Contestants
from tacosim.scripts.identity import code_objects
from tacosim.scripts.load import Script, describe_failure
from tacosim.scripts.player import Player
from tacosim.waiting import DaemonPool

# Giving a script's Python form the random numbers that its compiled form draws.

# numba's generator, of which each thread has one for `random` and one for `np.random`.
TWISTER = np.dtype([("place", "i4"), ("words", "u4", 624), ("has_gauss", "i4"), ("gauss", "f8")], align=True)
# From one state of the generator, numba's versions of these give other numbers.
OWN_METHODS = {random: ("gauss", "normalvariate"), np.random: ("beta", "gamma")}


def _twisters() -> list[Any]:
    addresses = rnd_get_py_state_ptr(), rnd_get_np_state_ptr()
    memories: list[Any] = [(ctypes.c_char * TWISTER.itemsize).from_address(address) for address in addresses]
    return [np.frombuffer(memory, TWISTER) for memory in memories]


def compiled_state() -> tuple[Any, Any]:
    """This thread's compiled generators, in the forms that Python's take."""
    (own,), (numpys,) = _twisters()
    return (
        (3, (*own["words"].tolist(), int(own["place"])), float(own["gauss"]) if own["has_gauss"] else None),
        ("MT19937", numpys["words"].copy(), numpys["place"], numpys["has_gauss"], numpys["gauss"]),
    )


def set_compiled_state(state: tuple[Any, Any]) -> None:
    (_, (*words, place), gauss), (_, numpy_words, numpy_place, *numpy_gauss) = state
    own, numpys = _twisters()
    own[0], numpys[0] = (place, words, gauss is not None, gauss or 0), (numpy_place, numpy_words, *numpy_gauss)


def python_state() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


def set_python_state(state: tuple[Any, Any]) -> None:
    random.setstate(state[0])
    np.random.set_state(state[1])


@functools.cache
def _compiled_twin(function: Callable[..., Any]) -> Callable[..., Any]:
    return numba.njit(lambda *given: function(*given))


@contextlib.contextmanager
def drawing_from(state: tuple[Any, Any], script: Script) -> Iterator[None]:
    """Python's generators draw as compiled ones would from `state`. Afterwards they go on as they were."""
    own_methods = [(vars(module), name) for module, names in OWN_METHODS.items() for name in names]
    functions = [namespace[name] for namespace, name in own_methods]
    replaced = [
        (namespace, name, namespace[name])
        for namespace, name in (*script.reached.variables, *own_methods)
        if name in script.reached.names and any(namespace.get(name) is function for function in functions)
    ]

    def use_twins(are_used: bool) -> None:
        for namespace, name, function in replaced:
            namespace[name] = functools.partial(draw, function) if are_used else function

    def draw(function: Callable[..., Any], *given: Any, **named: Any) -> Any:
        kept = compiled_state()
        set_compiled_state(python_state())
        use_twins(False)  # numba must find the real functions when it compiles a twin
        try:
            return _compiled_twin(function)(
                *(inspect.signature(function).bind(*given, **named).args if named else given)
            )
        finally:
            use_twins(True)
            set_python_state(compiled_state())
            set_compiled_state(kept)

    before = python_state()
    set_python_state(state)
    use_twins(True)
    try:
        yield
    finally:
        use_twins(False)
        set_python_state(before)


# Putting real decisions to a script's compiled form and to Python, to see that they agree.
#
# Two tables play the same game in step. One has every shortcut of real play. The other has none, and Python sits there.

# Sums and powers may differ in their last bits.
CLOSE_IN_FLOAT64, CLOSE_IN_FLOAT32 = 1e-9, 1e-4


class Outcome(NamedTuple):
    choice: int | BaseException
    numbers: np.ndarray  # the ratings and the memory
    draws: int


class Verdict(NamedTuple):
    difference: str = ""
    error: BaseException | None = None  # Python's own, where both forms failed


def _outcome(asker: Asker, ask: Callable[[], int]) -> Outcome:
    asker.job["playout_count"] = 0
    try:
        choice: int | BaseException = ask()
    except (Exception, SystemExit) as error:
        choice = error
    view = asker.view
    ratings = view["_ratings"][: asker.job["table"]["move_count"] if asker.player.script.form == "rate" else 0]
    return Outcome(choice, np.concatenate([ratings, view["memory"]]), int(view["_stream"]["position"]))


class CrossCheck:
    def __init__(self, contestants: Contestants, arm: Arm, player: Player, job: Record) -> None:
        """The job's games are played as usual, except that `player` is asked twice."""
        self.contestants, self.arm, self.player, self.job = contestants, arm, player, job
        job["entrants"]["own"]["decide"] = 0
        self._full_job = blank(job.dtype)
        copy(self._full_job, job)
        self._full_job["entrants"]["own"]["unread"] = self._full_job["entrants"]["playout"]["unread"] = 0
        self._full_job["reseed"] = 0
        self._asker, self._python_asker = (Asker(contestants, arm, each, player) for each in (job, self._full_job))
        self._tolerance = CLOSE_IN_FLOAT32 if player.entry and player.entry.usage.has_float32 else CLOSE_IN_FLOAT64
        self.compared = 0  # decisions

    def play(self, games: int, seconds: float = math.inf) -> Verdict:
        """Play up to the first difference or failure, or for `seconds` of processor time.

        Another script's failure is raised.
        """
        deadline, choice = math.inf, loop.NO_CHOICE
        columns, play = np.empty((0, games), np.int32), self.contestants.play_games.call
        with np.errstate(all="ignore"):
            while time.thread_time() < deadline and play(as_argument(self.job), columns, choice) == loop.WAITING:
                play(as_argument(self._full_job), columns, choice)
                self._asker.begin_game()
                self._python_asker.begin_game()
                found = self._ask_both() if self._asker.player is self.player else self._asker.ask()
                if isinstance(found, Verdict):
                    return found
                choice = found
                if self.compared:  # the first may have had to wait for the compiler
                    deadline = min(deadline, time.thread_time() + seconds)
        return Verdict()

    def _ask_both(self) -> int | Verdict:
        script = self.player.script
        same_draws = drawing_from(compiled_state(), script) if script.uses_library_random else None
        compiled = _outcome(self._asker, self._asker.ask)
        with same_draws or contextlib.nullcontext():
            python = _outcome(self._python_asker, self._python_asker.interpret)
        self.compared += 1
        if isinstance(python.choice, BaseException) and isinstance(compiled.choice, BaseException):
            return Verdict(error=python.choice)
        is_same = compiled.choice == python.choice and compiled.draws == python.draws
        if isinstance(compiled.choice, int) and is_same and self._agreeing(compiled, python).all():
            return compiled.choice
        return Verdict(self._difference(compiled, python))

    def _agreeing(self, compiled: Outcome, python: Outcome) -> np.ndarray:
        return np.isclose(compiled.numbers, python.numbers, self._tolerance, self._tolerance, equal_nan=True)

    def _difference(self, compiled: Outcome, python: Outcome) -> str:
        moves, names = moves_of(self.job["table"]), ["itself", *(f"seat {n}" for n in range(1, self.arm.players))]
        describe = self.contestants.game.narrator(self.arm.rules).describe_move

        def deed(choice: int | BaseException) -> str:
            return (
                describe(moves[choice], names)
                if isinstance(choice, int)
                else f"fail ({describe_failure(choice, set())[1]})"
            )

        if compiled.choice != python.choice:
            what = f"it would {deed(compiled.choice)}, where in Python it would {deed(python.choice)}"
        elif compiled.draws != python.draws:
            what = "it draws on chance more or less often than in Python"
        else:
            place = int(np.argmin(self._agreeing(compiled, python)))
            subject = (
                f'the rating of "{deed(place)}"'
                if place < len(compiled.numbers) - MEMORY_SLOTS
                else "a value in view.memory"
            )
            what = f"{subject} is {compiled.numbers[place]:g}, where in Python it is {python.numbers[place]:g}"
        when = f"turn {self.job['table']['state']['turns']} of game {self.job['game_id']}, seed {self.job['seed']}"
        return f"compiled, {what} ({when})"


# Saying why a script failed in a game, and how to see it happen.


def explained(contestants: Contestants, arm: Arm, job: Record, error: BaseException) -> BaseException:
    """A compiled script's failure as Python raises it, with a traceback, from playing that game again."""
    player = contestants.decider(arm, job)
    again = contestants.new_job(arm, int(job["game_id"]))
    with Asker.lock, contestants.interpreting(player), contextlib.redirect_stdout(None), contextlib.suppress(Exception):
        if player.entry:
            verdict = CrossCheck(contestants, arm, player, again).play(1)
            if not verdict.difference:
                return verdict.error or error
            player.note_difference(f"{player.place}: {verdict.difference}")
        # Another thread may have found the difference first.
        if job["table"]["deciders"][job["table"]["state"]["decider"]] and player.difference:
            return RuntimeError(f"{player.difference}. Run it again, and it will be interpreted")
    return error


def blame(contestants: Contestants, arm: Arm, job: Record, error: BaseException) -> ScriptError:
    if isinstance(error, GameFault) and contestants.game_code:
        return _message(contestants, arm, job, *contestants.game_code.fault(job["table"]["state"], str(error)))
    files = contestants.decider(arm, job).script.reached.texts
    place, cause = describe_failure(explained(contestants, arm, job, error), files)
    return failure(contestants, arm, job, cause, place)


def failure(contestants: Contestants, arm: Arm, job: Record, cause: str, place: str = "") -> ScriptError:
    script, hint = contestants.decider(arm, job).script, ""
    place = place if place.startswith(script.place) else f"{script.place} (at {place})" if place else script.place
    if (added := new_card_names(arm.rules)) and not script.source.built_in:
        hint = (
            f"\nThese rules add new cards that it may not know: {', '.join(added)}. Their numbers start at KINDS, "
            "and a view's arrays are longer. A script can read their traits from view.rules."
        )
    return _message(contestants, arm, job, place, cause, hint)


def _message(contestants: Contestants, arm: Arm, job: Record, place: str, cause: str, hint: str = "") -> ScriptError:
    plan, game_id = contestants.plan, int(job["game_id"])
    message = f"{place} failed in game {game_id} of seed {plan.arm_seed(arm)}: {cause.rstrip('.')}.{hint}"
    if any(each.is_learning for each in plan.networks.values()):
        plan, arm = _with_learner_saved(contestants, arm)
    if not plan.functions() and not arm.trainings:
        message += f"\nTo see it happen: {plan.replay_line(arm, game_id)} --debug"
    return ScriptError(message)


def _with_learner_saved(contestants: Contestants, arm: Arm) -> tuple[Plan, Arm]:
    """A learner's weights change, so a game that it played can be replayed only from a copy of them."""
    plan, learner = contestants.plan, arm.lineup[0]
    start = plan.networks[str(learner.network)]
    weights = Weights(*map(np.array, parts_in_use(contestants.network(arm, learner), start.weights)))
    player = replace(start, weights=weights, is_learning=False)
    path = cache_folder() / f"learner-{player.key}{SUFFIX}"
    with contextlib.suppress(OSError):
        path.write_bytes(player.content)
    lineup = tuple(
        replace(each, saved_as=str(path)) if each.network == learner.network else each for each in arm.lineup
    )
    return plan, replace(arm, lineup=lineup)


# A view has room for eight seats at any table, and a loop over them all is seldom meant.


def _is_unbounded(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) and node.slice.upper is None:
        node = node.value
    return isinstance(node, ast.Attribute) and node.attr == "seats"


def _lines_with_loops(text: str) -> Iterator[int]:
    with contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(text)):
            is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "zip") != "zip"
            passed_over = [node.iter] if isinstance(node, ast.For | ast.comprehension) else node.args if is_call else []  # type: ignore[attr-defined]
            yield from (each.lineno for each in passed_over if _is_unbounded(each))


def warn_of_spare_seats(scripts: Iterable[Script], players: int) -> None:
    for script in scripts:
        if script.source.built_in or "seats" not in script.reached.names or players == limits.SEATS:
            continue
        codes = [code for function in script.reached.functions for code in code_objects(function.__code__)]
        reached = {(code.co_filename, line) for code in codes for *_, line in code.co_lines()}
        found = [(file, line) for file, text in script.reached.texts.items() for line in _lines_with_loops(text)]
        for file, line in sorted(reached.intersection(found))[:1]:
            warn(
                f"{file}, line {line}: view.seats has {limits.SEATS} seats at any table, and this counts the spare "
                "ones too. Write opponents(view), or view.seats[: view.players]."
            )


# What is checked before a script plays its first game.

FIRST_CHECK_GAMES, FIRST_CHECK_SECONDS, STUCK_SECONDS = 40, 0.4, 3


def cross_check(contestants: Contestants, player: Player, games: int, seconds: float) -> None:
    """A script whose two forms differ is interpreted from now on. Its own faults are left for a run to report."""
    arm = next(arm for arm in contestants.plan.arms if player in (contestants.player(arm, each) for each in arm.lineup))
    job = contestants.new_job(arm, 0)
    job["seed"] = 0
    with (
        Asker.lock,
        contestants.interpreting(player),
        contextlib.redirect_stdout(None),
        contextlib.closing(DaemonPool(1)) as thread,
    ):
        trial = thread.submit(CrossCheck(contestants, arm, player, job).play, games, seconds)
        wait([trial], seconds + STUCK_SECONDS)
        job["table"]["halted"] = True
    if trial.done() and not trial.exception() and not trial.result().error:
        difference = trial.result().difference
        player.note_difference(difference and f"{player.place}: {difference}")
        contestants.reseat()


def vetted_contestants(plan: Plan, scripts: Mapping[str, Script], interpreted: Collection[str] = ()) -> Contestants:
    """Each newly compiled script is first compared with Python."""
    contestants = Contestants(plan, scripts, interpreted)
    players = contestants.players.values()
    if contestants.game_code:
        contestants.game_code.vet(plan.arms[0].rules, plan.arms[0].players)
    else:
        warn_of_spare_seats({player.script for player in players}, min(arm.players for arm in plan.arms))
    for player in players:
        if player.entry and player.difference is None and not player.script.is_ours:  # the tests compare those
            cross_check(contestants, player, FIRST_CHECK_GAMES, FIRST_CHECK_SECONDS)
    return contestants


# Noticing a script that never returns.


class Watch:
    """Notices a game that makes no decision and no playout for too long."""

    def __init__(self, contestants: Contestants, arm: Arm, job: Record) -> None:
        self.contestants, self.arm, self.job = contestants, arm, job
        self._pulse, self._since = -1, time.monotonic()

    def check(self, timeout: float) -> None:
        pulse = int(self.job["table"]["heartbeat"] + self.job["playout_table"]["heartbeat"])
        if pulse != self._pulse:
            self._pulse, self._since = pulse, time.monotonic()
        elif time.monotonic() - self._since > timeout:
            cause = f"it has not returned in {timeout:g} s. Look for an endless loop, or raise --timeout"
            raise StuckScript(str(failure(self.contestants, self.arm, self.job, cause)))
