import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def corpus():
    folder = ROOT.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("it needs the corpus")
    return folder


@pytest.fixture(scope="session")
def command():
    """Runs the command that the package installs."""

    def run(*arguments, status=0):
        program = Path(sys.executable).with_name("throng")
        done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def walks():
    """Five people who cross a room in four seconds, at ten frames a second."""
    ids, frames = (grid.ravel() for grid in np.mgrid[3:8, 0:41])
    return pd.DataFrame({"id": ids, "frame": frames, "x": frames * (0.08 + ids / 100), "y": ids + np.sin(frames / 20)})
