"""`rules`: the rules in force, as a file to edit."""

from tacosim.houserules.resolve import RulesSources
from tacosim.houserules.writing import rules_as_toml
from tacosim.scripting.gamefile import GameName
from tacosim.training.firstuse import StudyRequest


def rules(game: GameName, *, variant: str | None = None, rules: RulesSources = None) -> str:
    """The rules in force, as the text of a commented rules file."""
    request = StudyRequest(game, {"variant": variant, "rules": rules})
    return rules_as_toml(request.game, request.rules)
