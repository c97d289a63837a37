"""Saying why a script failed in a game, and how to see it happen."""

import contextlib

from tacosim.engine.records import Record
from tacosim.errors import ScriptError
from tacosim.houserules.newcards import new_card_names
from tacosim.runs.checks.crosscheck import CrossCheck
from tacosim.runs.plans.plan import Arm
from tacosim.runs.seats.asking import Asker
from tacosim.runs.seats.contestants import Contestants
from tacosim.scripting.source import describe_failure


def explained(contestants: Contestants, arm: Arm, job: Record, error: BaseException) -> BaseException:
    """A compiled script's failure as Python raises it, with a traceback, from playing that game again."""
    player = contestants.decider(arm, job)
    again = contestants.new_job(arm, int(job["game_id"]))
    again["experience"] = job["experience"]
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
    files = contestants.decider(arm, job).script.reached.texts
    place, cause = describe_failure(explained(contestants, arm, job, error), files)
    return failure(contestants, arm, job, cause, place)


def failure(contestants: Contestants, arm: Arm, job: Record, cause: str, place: str = "") -> ScriptError:
    game_id, script = int(job["game_id"]), contestants.decider(arm, job).script
    place = place if place.startswith(script.place) else f"{script.place} (at {place})" if place else script.place
    message = f"{place} failed in game {game_id} of seed {contestants.plan.arm_seed(arm)}: {cause.rstrip('.')}."
    if (added := new_card_names(arm.rules)) and not script.source.built_in:
        message += (
            f"\nThese rules add new cards that it may not know: {', '.join(added)}. Their numbers start at KINDS, "
            "and a view's arrays are longer. A script can read their traits from view.rules."
        )
    if not contestants.plan.functions() and not arm.trainings:
        message += f"\nTo see it happen: {contestants.plan.replay_line(arm, game_id)} --debug"
    return ScriptError(message)
