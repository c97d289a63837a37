"""The master of a user's game, which is trained when it is first needed, and kept until the game changes."""

from tacosim.errors import notify
from tacosim.houserules.resolve import default_rules
from tacosim.houserules.settings import Rules
from tacosim.learning.players import SavedPlayer
from tacosim.runs.request import Request
from tacosim.scripting.gamefile import code_of_game
from tacosim.scripting.reach import digest
from tacosim.training.courses import Course
from tacosim.training.keeping import kept_player, trained_and_kept
from tacosim.training.schedules import decisions_in_a_game

# A training lasts for about so many decisions. The other four trainings, and that of an interpreted game, get a share.
DECISIONS, LATER_SHARE, INTERPRETED_SHARE = 40_000_000, 0.125, 0.002
FEWEST_GAMES, MOST_GAMES = 100, 3_000_000

_MASTERS: dict[str, SavedPlayer] = {}


def _budget(request: Request, rules: Rules, players: int, training: int) -> int:
    """The games to train for, from the length of random ones."""
    code = code_of_game(request.game)
    wanted = DECISIONS * (1 if training == 1 else LATER_SHARE) * (1 if code and code.entry else INTERPRETED_SHARE)
    games = wanted / decisions_in_a_game(request, rules, players)
    most = MOST_GAMES * wanted / DECISIONS
    return int(max(FEWEST_GAMES, float(f"{min(games, most):.2g}")))


class StudyRequest(Request):
    """A request that can train the master which it needs."""

    def master(self, rules: Rules, players: int, training: int = 1) -> SavedPlayer:
        game = self.game
        if game.definition is None:
            return super().master(rules, players, training)
        name = f"master-{digest(game.identity, players, training, DECISIONS)}"
        if name not in _MASTERS:
            _MASTERS[name] = self._kept_or_trained(name, players, training)
        return _MASTERS[name]

    def _kept_or_trained(self, name: str, players: int, training: int) -> SavedPlayer:
        if player := kept_player(self.game, name):
            return player
        pace = {"workers": self.pace.workers, "progress": self.pace.progress, "timeout": self.pace.timeout}
        own, rules = Request(self.game, {"seed": training, **pace}), default_rules(self.game)
        course = Course(None, [rules], players, _budget(own, rules, players, training))
        which = "" if training == 1 else f", training {training}"
        notify(
            f"Teaching master {self.game.title} for {players} {'player' if players == 1 else 'players'}{which}: "
            f"{course.games:,} games. It is kept until the game changes."
        )
        return trained_and_kept(own, course, name)
