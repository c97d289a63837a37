"""A Monte Carlo strategy simulator for Taco vs. Burrito and Tacocat Spelled Backwards."""

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tacosim.errors import InputError, Interrupted, ScriptError, TacosimError, TacosimWarning

__version__ = "2.0.0"

# Each is loaded on first use, so that `tacosim --help` does not wait for numba.
_STUDIES = ("run", "tournament", "value", "compare", "sweep", "explain", "tune", "train", "design", "report", "check")
_HOMES = {
    **{name: f"studies.{name}" for name in _STUDIES},
    **dict.fromkeys(("load", "resume"), "studies.stored"),
    **dict.fromkeys(("new", "invent", "list", "rules"), "studies.lookups"),
    **dict.fromkeys(("Result", "Summary"), "studies.driver"),
    **dict.fromkeys(("replay", "Replay"), "live.replay"),
    **dict.fromkeys(("new_game", "LiveGame"), "live.stepping"),
    **dict.fromkeys(("advise", "Advice"), "live.advise"),
    "events": "live.replay",
    "play": "live.keyboard",
    "serve": "web.serve",
}
if TYPE_CHECKING:
    from tacosim.live.advise import Advice as Advice, advise as advise
    from tacosim.live.keyboard import play as play
    from tacosim.live.replay import Replay as Replay, events as events, replay as replay
    from tacosim.live.stepping import LiveGame as LiveGame, new_game as new_game
    from tacosim.studies.check import check as check
    from tacosim.studies.compare import compare as compare
    from tacosim.studies.design import design as design
    from tacosim.studies.driver import Result as Result, Summary as Summary
    from tacosim.studies.explain import explain as explain
    from tacosim.studies.lookups import invent as invent, list_choices, new as new, rules as rules
    from tacosim.studies.report import report as report
    from tacosim.studies.run import run as run
    from tacosim.studies.stored import load as load, resume as resume
    from tacosim.studies.sweep import sweep as sweep
    from tacosim.studies.tournament import tournament as tournament
    from tacosim.studies.train import train as train
    from tacosim.studies.tune import tune as tune
    from tacosim.studies.value import value as value
    from tacosim.web.serve import serve as serve

    list = list_choices

# `list` is left out, so that `import *` does not hide Python's own.
__all__ = ["InputError", "Interrupted", "ScriptError", "TacosimError", "TacosimWarning", "__version__"]
__all__ += [name for name in _HOMES if name != "list"]


def __getattr__(name: str) -> Any:
    if name == "pettingzoo":
        return importlib.import_module("tacosim.pettingzoo")
    if name not in _HOMES:
        raise AttributeError(f"module 'tacosim' has no attribute '{name}'")
    module = importlib.import_module(f"tacosim.{_HOMES[name]}")
    return getattr(module, "list_choices" if name == "list" else name)


def __dir__() -> Sequence[str]:
    return sorted({*__all__, *_HOMES})
