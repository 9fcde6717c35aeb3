"""The notebook that ships with the manual runs in a real kernel, and shows what it says."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_each_demonstration_shows_one_thing(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(Path(__file__).parent.parent / "docs" / "settling.ipynb", as_version=4)
    NotebookClient(notebook, timeout=250, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = [[each.data for each in cell.outputs if "data" in each] for cell in notebook.cells if "outputs" in cell]
    assert [len(outputs) for outputs in shown] == [0, 1, 1, 1, 1]
    assert all("image/png" in picture for (picture,) in shown[1:4])
    assert "<table" in shown[4][0]["text/html"] and "16.0" in shown[4][0]["text/plain"]
