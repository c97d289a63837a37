"""Calling a function for a command, and printing what it returns."""

import contextlib
import sys
from pathlib import Path
from typing import Any

import tacosim
from tacosim.cli.options import as_arguments
from tacosim.errors import Interrupted, notify


def call(function: str, *arguments: Any, **options: Any) -> Any:
    """Whatever scripts print goes to standard error, so that standard output holds only the result."""
    with contextlib.redirect_stdout(sys.stderr):
        return getattr(tacosim, function)(*arguments, **as_arguments(options))


def save_plot(result: Any, path: Path | None) -> None:
    if path:
        from tacosim.render import plots

        plots.save(result.plot(), path)
        notify(f"Wrote {path}.")


def show(result: Any, form: str, verbose: bool) -> None:
    from tacosim.render import export, terminal

    findings = result._findings
    if form == "table":
        terminal.print_findings(findings, verbose)
        return
    sys.stdout.write((export.as_csv if form == "csv" else export.as_json)(findings.tables[0]))
    notify("\n".join([findings.title, *findings.said(verbose), *(findings.notes if verbose else ()), findings.method]))


def call_and_show(
    function: str, *arguments: Any, form: str, plot: Path | None = None, verbose: bool = False, **options: Any
) -> Any:
    try:
        result = call(function, *arguments, **options)
    except Interrupted as interruption:
        if interruption.result is not None:
            show(interruption.result, form, verbose)
        raise
    show(result, form, verbose)
    save_plot(result, plot)
    return result
