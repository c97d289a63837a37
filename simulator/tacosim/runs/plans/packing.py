"""Scripts that are stored with a plan, or sent to another process."""

import contextlib
import pickle
from dataclasses import replace

from tacosim.engine.game import Game
from tacosim.errors import ScriptError
from tacosim.scripting.script import Script, from_module, load_built_in
from tacosim.scripting.source import Source, run_stored


def load_stored(game: Game, source: Source) -> Script:
    """Run a stored script, which the caller must have reason to trust."""
    if source.built_in:
        return load_built_in(game, source.name)
    script = from_module(*run_stored(source))
    script.place = source.path or source.name
    script.prepare_for(game)
    if source.version == script.source.version and source.fingerprint != script.source.fingerprint:
        raise ScriptError(
            f"{source.name} is not the script that the run began with: data that it loads differs. "
            "Keep each data file under 1 MB and in the script's folder, where it is stored with the run."
        )
    return script


def pack_script(script: Script) -> bytes:
    """What another process needs besides the script's source: nothing for a file, and a function itself."""
    import cloudpickle

    if script.source.files:
        return b""
    settings = {"PARAMS": script.defaults, "RANGES": script.ranges, "PLAYOUT": script.playout}
    # A function that cannot travel should not keep the tables from doing so.
    with contextlib.suppress(Exception), script.loaded_globals.in_force():
        return cloudpickle.dumps((script.function, script.form, settings))
    return b""


def unpack_script(game: Game, source: Source, packed: bytes) -> Script:
    if source.files:
        return load_stored(game, source)
    if not packed:
        raise ScriptError(f"The function {source.name} could not be pickled with this result. Keep its rows with out=.")
    function, form, settings = pickle.loads(packed)
    script = Script(function, form, settings, replace(source))
    script.prepare_for(game)
    if source.is_exact and script.source.fingerprint != source.fingerprint:
        raise ScriptError(
            f"The function {source.name} is not the one that played: a module that it uses holds other values in "
            "this process. Give them to the function itself, as a default argument or in a closure."
        )
    return script
