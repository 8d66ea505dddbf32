import os
import subprocess
from pathlib import Path

import ohmlens
import pytest

ROOT = Path(__file__).resolve().parents[2]
os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def command():
    def run(*words):
        program = os.environ.get("OHMLENS_PROGRAM", ROOT / "build/ohmlens")
        return subprocess.run([program, *map(str, words)], capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def line():
    """100 ohm m on 20 ohm m from 2 m down."""
    plan = ohmlens.plan("dipole-dipole", electrodes=16)
    return ohmlens.simulate(plan, layers="100:2, 20", noise=0.02).survey


@pytest.fixture(scope="session")
def result(line):
    return ohmlens.invert(line)
