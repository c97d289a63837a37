"""Writing a strategy, with its parameters, as a script of its own."""

import os
from pathlib import Path

from tacosim.errors import InputError
from tacosim.files import read_text, write_whole
from tacosim.runs.plans.strategy import Strategy

MARK = "# Found by `tacosim tune`."


def check_destination(strategy: Strategy, path: Path) -> None:
    source = strategy.script.source
    if not source.files:
        raise InputError(f"The function {source.name} has no file to copy. Save it as a script, and tune that.")
    if path.suffix != ".py" or not os.path.isdir(path.parent):
        raise InputError(f"Cannot save a script as {path}. Name a .py file in a folder that exists.")
    if os.path.exists(path) and MARK not in read_text(path):
        raise InputError(f"{path} exists, and `tune` did not write it. Choose another name.")
    needs_its_folder = source.path and (len(source.files) > 1 or source.data)
    if needs_its_folder and path.parent.resolve() != Path(str(source.path)).parent.resolve():
        raise InputError(f"{source.name} uses files beside it, so save its tuned copy in the same folder.")


def save_script(strategy: Strategy, path: Path) -> None:
    """A user's script is copied, and a built-in is called."""
    script = strategy.script
    if script.source.built_in:
        arguments = "view, move" if script.form == "rate" else "view, moves"
        package, _, name = script.function.__module__.rpartition(".")
        text = f"from {package} import {name}\n\n\ndef {script.form}({arguments}):\n"
        text += f"    return {name}.{script.form}({arguments})\n"
    else:
        text = script.source.files[Path(str(script.source.path)).name].replace("\r\n", "\n")
    values = "".join(f'    "{name}": {value!r},\n' for name, value in strategy.params.items())
    text = f"{text.rstrip()}\n\n\n{MARK}\nPARAMS = {{\n{values}}}\n"
    try:
        write_whole(path, lambda file: file.write(text.encode()))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. The tuned strategy is {strategy.label}.") from None
