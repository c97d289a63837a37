"""Teams, for any game that lists the setting. Seat k is on team k mod their number."""

from tacosim import limits
from tacosim.errors import InputError
from tacosim.houserules.settings import Rules, Setting, Whole

TEAMS = Setting("teams", 0, Whole(0, limits.SEATS // 2), "How many teams share the seats, or 0 for none")


def team_count(rules: Rules) -> int:
    return rules.get(TEAMS.key, 0)


def side_count(rules: Rules, players: int) -> int:
    """A side is a team, or a seat where there are none. One side wins."""
    return team_count(rules) or players


def check_teams(rules: Rules, players: int) -> None:
    teams = team_count(rules)
    if teams == 1:
        raise InputError("teams = 1 leaves nobody to play against. Write 2 or more, or 0 for no teams.")
    if teams and (players % teams or players < 2 * teams):
        sizes = " or ".join(map(str, range(2 * teams, limits.SEATS + 1, teams)))
        raise InputError(f"{teams} equal teams need {sizes} players, not {players}. Change --players, or teams.")
