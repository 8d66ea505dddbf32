"""The package in one process with other libraries."""

import subprocess
import sys

import pytest

IMPORT_OTHERS = "import numpy, scipy.linalg, torch, pygimli; from mpi4py import MPI"
STATE = """
import locale, signal, threadpoolctl

def state():
    pools = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    with open("/proc/self/status") as status:
        masks = [line for line in status if line.startswith(("SigIgn", "SigCgt"))]
    return pools | {
        "torch": torch.get_num_threads(),
        "locale": locale.setlocale(locale.LC_ALL),
        "signals": masks,
    }

threadpoolctl.threadpool_limits(2)
torch.set_num_threads(3)
before = state()
"""
WORK = """
for lines in (1, 3):  # a volume brings Gmsh in
    plan = ohmlens.plan("wenner", electrodes=7, lines=lines)
    result = ohmlens.invert(ohmlens.simulate(plan, layers="100", noise=0.01).survey)
    assert abs(result.resistivity / 100 - 1).max() < 0.1
result.save("saved")
ohmlens.load("saved")
"""
CHECK = """
after = state()
changed = {key: (value, after[key]) for key, value in before.items() if after[key] != value}
assert not changed, changed
assert MPI.COMM_WORLD.allreduce(2) == 2
assert abs(scipy.linalg.inv(2 * numpy.eye(200)).trace() - 100) < 1e-9
assert torch.ones(200, 200).matmul(torch.ones(200)).sum() == 40000
assert pygimli.createGrid(x=3, y=3).cellCount() == 4
"""


@pytest.mark.parametrize(
    "parts",
    [
        [IMPORT_OTHERS, STATE, "import ohmlens", WORK, CHECK],
        ["import ohmlens", WORK.replace("saved", "first"), IMPORT_OTHERS, STATE, WORK, CHECK],
    ],
    ids=["after", "before"],
)
def test_it_leaves_the_others_alone(parts):
    subprocess.run([sys.executable, "-c", "\n".join(parts)], check=True)


def test_the_import_needs_only_numpy():
    code = "import sys, ohmlens; assert not {'scipy', 'matplotlib', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
