"""`rules`: the rules in force, as a file to edit."""

from tacosim.houserules.resolve import RulesSources
from tacosim.houserules.writing import rules_as_toml
from tacosim.runs.request import Request


def rules(game: str, *, variant: str | None = None, rules: RulesSources = None) -> str:
    """The rules in force, as the text of a commented rules file."""
    request = Request(game, {"variant": variant, "rules": rules})
    return rules_as_toml(request.game, request.rules)
