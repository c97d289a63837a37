"""What random games show of a user's game: what it takes to win, where the file does not say, and how long it lasts."""

import ast
import functools
from typing import NamedTuple

import numpy as np

from tacosim.engine.game import HIGHEST, LOWEST, STAKES, UNRANKED, UNSCORED, WINNING_SEATS, Aim, Game
from tacosim.errors import ScriptError
from tacosim.games import code_of_game
from tacosim.houserules.settings import Rules
from tacosim.runs.batches import BatchPlayer
from tacosim.runs.plan import Arm, Entrant, Plan
from tacosim.runs.rows import Rows, Sums
from tacosim.scripts.load import load_built_in

GAMES, INTERPRETED_GAMES = 3000, 100
SEEN = {
    HIGHEST: "the highest score always won",
    LOWEST: "the lowest score always won",
    UNRANKED: "the score did not tell who won",
    UNSCORED: "nobody scored",
}


class Survey(NamedTuple):
    aim: Aim
    decisions: float  # in a mean game, and at least 1


def _random_games(game: Game, rules: Rules, players: int) -> Rows:
    script, kept = load_built_in(game, "random"), list[Rows]()
    arm = Arm("run", rules, (Entrant("random", script.digest, {}),) * players, players, tracking=True)
    count = GAMES if code_of_game(game).entry else INTERPRETED_GAMES
    plan = Plan(game.name, 0, count, (arm,), {script.digest: script.source}, game_definition=game.definition)

    def keep(plan: Plan, batch: list[Rows]) -> Sums:
        kept.extend(batch)
        return {}

    BatchPlayer(plan, {script.digest: script}, keep, keeps_rows=False).play(0, count)
    return kept[0]


def _names_only_the_whole_table(game: Game) -> bool:
    """Random play may never win a hard game, and then only its calls of `win` can tell who would."""
    trees = map(ast.parse, (game.definition or {})["source"]["files"].values())
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    winners = [ast.unparse(call.args[1]) for call in calls if ast.unparse(call.func).endswith("win") and call.args[1:]]
    return bool(winners) and all(each.rstrip(")]").endswith(".seats") and "=" not in each for each in winners)


def _teams(game: Game, winners: np.ndarray) -> int:
    """The fewest teams whose seats always shared one fate. `winners` has a row for each seat."""
    players = len(winners)
    if not winners.any():
        return 1 if _names_only_the_whole_table(game) else players
    counts = (teams for teams in range(1, players + 1) if players % teams == 0)
    return next(teams for teams in counts if (winners == winners[np.arange(players) % teams]).all())


def _scoring(scores: np.ndarray, winners: np.ndarray) -> str:
    """Both have a row for each side."""
    is_highest, is_lowest = ((scores == best)[winners].all() for best in (scores.max(axis=0), scores.min(axis=0)))
    return UNSCORED if not scores.any() else UNRANKED if is_highest == is_lowest else HIGHEST if is_highest else LOWEST


def _sentence(game: Game, rows: Rows, sides: int, scoring: str, scores: np.ndarray) -> str:
    seen = []
    if game.teams is None and sides < rows.arm.players:
        seen.append("all seats won or lost together" if sides == 1 else f"the seats won as {sides} teams")
    if game.scoring is None and sides > 1:
        is_zero_sum = scoring == HIGHEST and not scores.sum(axis=0).any()
        seen.append(
            SEEN[scoring] + ', and scores summed to zero. If they are the aim, write SCORING = "stakes"' * is_zero_sum
        )
    return f"In {len(rows):,} random games, {', and '.join(seen)}." if seen else ""


@functools.cache
def _survey(game: Game, settings: tuple[tuple[str, object], ...], players: int) -> Survey:
    try:
        rows = _random_games(game, dict(settings), players)
    except ScriptError:  # which the games that were asked for will meet and report
        return Survey(Aim(game.scoring or HIGHEST, game.teams or 0), 1)
    winners = rows[WINNING_SEATS] >> np.arange(players)[:, None] & 1 == 1
    sides = _teams(game, winners) if game.teams is None else game.teams or players
    scores = rows.by_seat("score").reshape(-1, sides, len(rows)).sum(axis=0)
    scoring = game.scoring or _scoring(scores, winners.reshape(-1, sides, len(rows)).any(axis=0))
    scale = (
        (round(float(scores.mean()), 6), round(2 * float(scores.std()), 6) or 1.0) if scoring == STAKES else (0.0, 1.0)
    )
    has_draws = sides > 1 and not winners.any(axis=0).all()
    aim = Aim(
        scoring, sides if sides < players else 0, has_draws, *scale, _sentence(game, rows, sides, scoring, scores)
    )
    return Survey(aim, max(float(rows.by_seat("decisions").sum()) / len(rows), 1))


def survey(game: Game, rules: Rules, players: int) -> Survey:
    """The games are always the same, so every machine sees the same."""
    return _survey(game, tuple(rules.items()), players)
