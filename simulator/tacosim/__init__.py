"""A Monte Carlo strategy simulator for Taco vs. Burrito and Tacocat Spelled Backwards."""

import importlib
from typing import Any

from tacosim.errors import InputError, Interrupted, ScriptError, TacosimError, TacosimWarning
from tacosim.version import VERSION as __version__

# Loaded on first use, so that `tacosim --help` does not wait for numba.
_HOMES = {
    "run": "studies.run.command",
    "tournament": "studies.tournament.command",
    "value": "studies.value.command",
    "compare": "studies.compare.command",
    "sweep": "studies.sweep.command",
    "tune": "studies.tune.command",
    "train": "studies.train.command",
    "design": "studies.design.command",
    "report": "studies.report.command",
    "load": "studies.load",
    "resume": "studies.resume",
    "new": "studies.new",
    "invent": "studies.new",
    "check": "studies.check",
    "list": "studies.list",
    "rules": "studies.rules",
    "Result": "studies.result",
    "Summary": "studies.result",
    "replay": "live.replay",
    "events": "live.events",
    "Replay": "live.replay",
    "new_game": "live.stepping",
    "LiveGame": "live.stepping",
    "advise": "live.advise",
    "Advice": "live.advise",
    "play": "live.keyboard",
    "serve": "web.serve",
}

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


def __dir__() -> list[str]:
    return sorted({*__all__, *_HOMES})
