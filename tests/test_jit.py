"""A kernel runs whatever has become of its cache."""

import errno
import importlib
import os
import subprocess
import sys

import pytest
from numba.core import caching

SOURCE = "from csnc.base.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the kernel as a new process would have it."""
    (tmp_path / "doubling.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    def load():
        sys.modules.pop("doubling", None)
        return importlib.import_module("doubling").double

    yield load
    del sys.modules["doubling"]


def test_a_full_disk(load, monkeypatch):
    def refuse(self, path):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", refuse)
    assert load()(4) == 8


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_file_is_written_anew(load, tmp_path, suffix, kept):
    load()(4)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:kept])
    assert load()(4) == 8
    mended = load()
    assert mended(4) == 8 and mended.stats.cache_hits


def test_an_edit_to_a_constant_two_imports_away_is_noticed(tmp_path):
    (package := tmp_path / "scaling").mkdir()
    (package / "__init__.py").touch()
    (package / "helper.py").write_text(
        "from csnc.base.jit import inlined\nfrom scaling import constants\n"
        "@inlined\ndef times(x):\n    return constants.FACTOR * x\n"
    )
    (package / "top.py").write_text(
        "from csnc.base.jit import kernel\nfrom scaling.helper import (\n    times,\n)\n"
        "@kernel\ndef scale(x):\n    return times(x)\n"
    )

    def result_and_hits(factor):
        (package / "constants.py").write_text(f"FACTOR = {factor}\n")
        script = "from scaling.top import scale; print(scale(4), len(scale.stats.cache_hits))"
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
        return subprocess.check_output([sys.executable, "-B", "-c", script], env=environment, text=True).split()

    assert [result_and_hits(factor) for factor in (2, 2, 3)] == [["8", "0"], ["8", "1"], ["12", "0"]]
