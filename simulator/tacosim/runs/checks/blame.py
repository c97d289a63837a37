"""Saying why a script failed in a game, and how to see it happen."""

import contextlib
from dataclasses import replace

import numpy as np

from tacosim.compiler.cache import cache_folder
from tacosim.engine.records import Record
from tacosim.errors import GameFault, ScriptError
from tacosim.houserules.newcards import new_card_names
from tacosim.learning.network import parts_in_use
from tacosim.learning.players import SUFFIX
from tacosim.learning.weights import Weights
from tacosim.runs.checks.crosscheck import CrossCheck
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.seats.asking import Asker
from tacosim.runs.seats.contestants import Contestants
from tacosim.scripting.source import describe_failure


def explained(contestants: Contestants, arm: Arm, job: Record, error: BaseException) -> BaseException:
    """A compiled script's failure as Python raises it, with a traceback, from playing that game again."""
    player = contestants.decider(arm, job)
    again = contestants.new_job(arm, int(job["game_id"]))
    with Asker.lock, contestants.interpreting(player), contextlib.redirect_stdout(None), contextlib.suppress(Exception):
        if player.entry:
            verdict = CrossCheck(contestants, arm, player, again).play(1)
            if not verdict.difference:
                return verdict.error or error
            player.note_difference(verdict.difference)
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
