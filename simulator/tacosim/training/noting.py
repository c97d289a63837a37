"""The compiled steps that a learner adds to the one loop: noting each decision, and taking in each game."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tacosim.compiler.cache import source_hash
from tacosim.compiler.intrinsics import address_of, call_at, copy, pointer_to
from tacosim.compiler.routines import EntryPoint
from tacosim.engine import streams
from tacosim.engine.game import Game, once_for_each_engine
from tacosim.engine.job import job_record, table_record
from tacosim.engine.loop import FINISHED, NO_CHOICE, THREE_INTEGERS
from tacosim.engine.records import CERTAIN, THOUGHTS, Record
from tacosim.learning.network import network_at, place_of_thoughts, win_odds
from tacosim.learning.weights import EPISODE_VALUE, GAME_VALUE
from tacosim.training.credit import give_credit
from tacosim.training.experience import EXPERIENCE, ROOM, experience_at, lesson_at
from tacosim.training.gradient import NEGLIGIBLE, learn_from_waiting


def _think_and_note(game: Game) -> Callable[..., int]:
    episode_of, oddness_of, place_in_view = game.encoding.episode_of, game.encoding.oddness_of, place_of_thoughts(game)
    view_at, state_at, job_at = map(pointer_to, (game.engine.view, game.engine.state, job_record(game.engine)))

    def think_and_note(thoughts: Record, question: int, _second: int, _third: int) -> int:
        view, network = view_at(address_of(thoughts) - place_in_view), network_at(thoughts.network)
        job = job_at(view._job)
        experience = experience_at(job.experience)
        lesson = lesson_at(experience.lesson)
        choice = call_at(lesson.think, thoughts, question, 0, 0)
        if lesson.endings and thoughts.stage and not experience.has_ending:
            experience.has_ending = True
            copy(state_at(experience.ending), job.table.state)
        if experience.count == ROOM:
            return choice
        decision = experience.decisions[experience.count]
        experience.count += 1
        copy(decision.inputs, thoughts.inputs)
        copy(decision.layers, thoughts.layers)
        decision.seat, decision.stage = job.table.state.decider, thoughts.stage
        decision.choice, decision.move_count = choice, thoughts.move_count
        decision.episode, decision.lead = episode_of(view)
        decision.value = win_odds(network, thoughts, EPISODE_VALUE) / CERTAIN
        decision.game_value = win_odds(network, thoughts, GAME_VALUE) / CERTAIN
        share = 1 / thoughts.odds_in_all
        for index in range(thoughts.move_count):
            option = decision.options[index]
            option.chance = thoughts.odds[index] * share
            option.action, option.outlook = thoughts.actions[index], thoughts.outlooks[index]
            option.oddness = oddness_of(view, view._moves[index]) if option.chance > NEGLIGIBLE else 0
        return choice

    return think_and_note


def _play_and_learn(game: Game) -> Callable[..., int]:
    state_at, job_at = pointer_to(game.engine.state), pointer_to(job_record(game.engine))

    def play_and_learn(table: Record, choice: int, game_key: int, _third: int) -> int:
        """Play a game, and then its ending again with other luck, as often as the lesson says."""
        job, state = job_at(table.views[0]._job), table.state
        experience = experience_at(job.experience)
        lesson = lesson_at(experience.lesson)
        status = call_at(job.play_on, table, choice, game_key, 0)
        while status == FINISHED:
            streams.start(experience.sampling, job.game_key, -1 - experience.endings_played)
            give_credit(experience, lesson, state)
            if not experience.has_ending or experience.endings_played == lesson.endings:
                experience.has_ending, experience.endings_played = False, 0
                break
            experience.endings_played += 1
            copy(state, state_at(experience.ending))
            key = streams.bits(experience.sampling)
            streams.start(state.shuffling, key, streams.SHUFFLING)
            streams.start(state.luck, key, streams.LUCK)
            status = call_at(job.play_on, table, NO_CHOICE, 0, 0)
        return status

    return play_and_learn


class LearningSteps(NamedTuple):
    think: EntryPoint
    play_game: EntryPoint
    learn: EntryPoint


@once_for_each_engine
def learning_steps(game: Game) -> LearningSteps:
    key = source_hash(
        [Path(__file__).with_name(f"{name}.py") for name in ("noting", "credit", "gradient", "experience")]
    )
    notice = f"Compiling the learner for {game.title}. This happens once."
    return LearningSteps(
        EntryPoint(_think_and_note(game), (THOUGHTS, *THREE_INTEGERS), f"{game.engine.name} note {key}", notice),
        EntryPoint(
            _play_and_learn(game), (table_record(game.engine), *THREE_INTEGERS), f"{game.engine.name} practise {key}"
        ),
        EntryPoint(learn_from_waiting, (EXPERIENCE, *THREE_INTEGERS), f"learn {key}"),
    )
