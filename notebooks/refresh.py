"""Runs each notebook again, to bring its stored outputs up to date."""

import tempfile
from pathlib import Path

import nbclient
import nbformat

for path in sorted(Path(__file__).parent.glob("*.ipynb")):
    notebook = nbformat.read(path, 4)
    with tempfile.TemporaryDirectory() as scratch:
        nbclient.NotebookClient(notebook, record_timing=False, resources={"metadata": {"path": scratch}}).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # Notices of compiling depend on the machine's cache.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    path.write_text(nbformat.writes(notebook).replace(f"{scratch}/", "") + "\n", encoding="utf-8")
