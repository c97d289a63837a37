"""What is checked before a script plays its first game."""

import contextlib
from collections.abc import Collection, Mapping
from concurrent.futures import wait

from tacosim.daemons import DaemonPool
from tacosim.runs.checks.crosscheck import CrossCheck
from tacosim.runs.checks.spareseats import warn_of_spare_seats
from tacosim.runs.plans.plan import Plan
from tacosim.runs.seats.asking import Asker
from tacosim.runs.seats.contestants import Contestants
from tacosim.scripting.player import Player
from tacosim.scripting.script import Script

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
        player.note_difference(trial.result().difference)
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
