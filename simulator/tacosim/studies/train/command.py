"""`train`: a player that learns these rules by playing them, then a fair test on fresh deals."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from tacosim.errors import InputError, TacosimError, notify
from tacosim.files import write_whole
from tacosim.learning.players import FORMER_MASTERS, SUFFIX, SavedPlayer, read_player
from tacosim.runs.plans.pace import game_count
from tacosim.runs.plans.strategy import Strategy, StrategySpecs, load_strategies, spec_list
from tacosim.runs.request import DEFAULT_GAMES, Options, Request, typed
from tacosim.scripting.gamefile import GameName
from tacosim.studies.playing import carry_out
from tacosim.studies.result import Result
from tacosim.text import listed
from tacosim.training.courses import Course, as_strategy, identities, trained
from tacosim.training.firstuse import StudyRequest
from tacosim.training.trainer import read_checkpoint

MOST_TEST_GAMES = 40_000


def _target(request: Request, save: str | os.PathLike[str] | None, players: int) -> Path:
    stem = f"{request.game.name}-{players}"
    names = (f"{stem}-{number}{SUFFIX}" if number > 1 else stem + SUFFIX for number in range(1, 10**6))
    path = Path(save).expanduser() if save else Path(next(name for name in names if not os.path.exists(name)))
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"A saved player's name ends in {SUFFIX}. Try --save {path}{SUFFIX}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(probe := path.with_name(f"{path.name}.checkpoint-probe"), lambda file: None)
        probe.unlink()
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Choose another --save.") from None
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
        request.seed = (earlier.history if earlier else read_checkpoint(checkpoint)[0]).get("seed", request.seed)
    if earlier and earlier.history.get("identity") not in identities(request, course):
        raise InputError(f"{path} holds another player, which is never overwritten. Choose another --save.")
    if earlier:
        notify(f"Reusing the player in {path}.")
        return earlier
    player = trained(request, course, rivals, checkpoint)
    try:
        write_whole(path, lambda file: file.write(player.content))
    except OSError as error:
        raise TacosimError(
            f"Cannot write the player to {path}: {error.strerror}. Make room, and train again."
        ) from None
    checkpoint.unlink(missing_ok=True)
    return player


def _check_out(request: Request, path: Path) -> None:
    """Check --out before the training, so that none is wasted."""
    from tacosim.runs.plans.store import claim, holds_result

    if request.out:
        with claim(request.out):
            if holds_result(request.out) and not path.exists():
                raise InputError(f"{request.out} holds other work. Name a new folder for --out.")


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
    request = StudyRequest(game, options)
    field = load_strategies(request.game, spec_list([against, options.get("strategy")]))  # type: ignore[list-item]
    players = request.table_size([*field[:1], *field] if len(field) > 1 else field)
    first = _start(request, start, players)
    # A user's game has no scripted rival, and its master would first have to be trained.
    rival = "random" if request.game.usual_strategy == "master" else request.game.usual_strategy
    request.arm("", [first, *field], players)  # refuses a table that cannot be played
    path = _target(request, save, players)
    _check_out(request, path)
    course = Course(first.saved, [request.rules], players, request.pace.games or DEFAULT_GAMES, field)
    if first.saved and not first.saved_as:
        course = replace(course, former_starts=FORMER_MASTERS)
    request.pace.games = game_count(test_games, "test_games") if test_games else min(course.games, MOST_TEST_GAMES)
    rivals = {
        listed([each.label for each in lineup]): lineup
        for lineup in (field, [first], load_strategies(request.game, rival))
        if lineup
    }
    player = _train_or_reuse(request, course, list(rivals.values()), path)
    learnt = as_strategy(request, player, path.name, os.path.abspath(path))
    arms = [request.arm(name, [learnt, *lineup], players) for name, lineup in rivals.items()]
    arguments = [*typed(field, "--against"), "--start", first.saved_as or str(start), "--games", str(course.games)]
    details = {"budget": course.games, "curve": player.history["curve"], "is_counter": bool(field), "saved": str(path)}
    return carry_out(request, request.plan("train", arms, [*arguments, "--save", os.path.abspath(path)], **details))
