"""The optional dependencies, and how to install one that is missing or too old."""

import importlib.metadata
import importlib.util
import sys

from tacosim.errors import InputError

# For each extra, the modules that it needs, each with its package and the oldest version that works.
EXTRAS = {
    "dask": {"distributed": ("distributed", "2024.8")},
    "pettingzoo": {"pettingzoo": ("pettingzoo", "1.24")},
}


def has_extra(extra: str) -> bool:
    from packaging.version import Version

    try:
        return all(
            importlib.util.find_spec(module) and Version(importlib.metadata.version(package)) >= Version(oldest)
            for module, (package, oldest) in EXTRAS[extra].items()
        )
    except ImportError:
        return False


def install_command(extra: str) -> str:
    """It names this Python, and uses the quotes that every shell reads."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install " + " ".join(f'"{name}>={oldest}"' for name, oldest in EXTRAS[extra].values())


def advice(extra: str, purpose: str) -> str:
    return f"{purpose} needs the {extra} extra, which is missing or too old. To get it: {install_command(extra)}"


def require(extra: str, purpose: str) -> None:
    if not has_extra(extra):
        raise InputError(advice(extra, purpose))
