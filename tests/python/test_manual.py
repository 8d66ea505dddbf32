import re
import shutil

import nbclient
import nbformat
import pytest


@pytest.mark.parametrize("name", ["line", "custom_prior", "tank"])
def test_the_notebook_runs_and_draws(root, name, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    folder = root / "experiments/notebooks"
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    nbclient.execute(notebook, cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any("Warning" in output.get("text", "") for output in outputs)


def test_the_manuals_examples_run(root):
    shutil.copy(root / "experiments/hillside.ohm", "line1.ohm")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.S):
        exec(block, names)
    assert names["result"].summary["verdict"] == "good"
