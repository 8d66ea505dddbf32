#!/usr/bin/env python3
"""Stops runs at random moments, and checks that no result and no finished step is lost.

Each trial sends SIGKILL or SIGTERM, or fills the disk, in a single run or a series. Half of them
overwrite an earlier result. A limit on the size of files stands in for the full disk.
"""

import argparse
import contextlib
import json
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/ohmlens"
COMMANDS = {
    "single": ["invert", "3/simulated.ohm"],
    "series": ["invert", *[f"{step % 4 + 1}/simulated.ohm" for step in range(12)]],
}
COMMANDS["series"] += ["--reference", "0/simulated.ohm"]
TIMED_FILES = {"summary.json", "history.csv", "report.html", "checkpoint.json"}
FIT_HEADING = re.compile(r"^(?:Step (\d+),|The reference)", re.MULTILINE)
ITERATION_ROW = re.compile(r"^ +(\d+) +~?\d+\.\d+ ", re.MULTILINE)


def run(*arguments: str) -> str:
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=True).stderr


def simulate() -> None:
    for step in range(5):
        settings = ["Plan/Array=dipole-dipole", "Plan/Electrodes=24", "Model/Noise=0.02"]
        settings += ["Model/Layers=100:3, 30", f"Model/Bodies=(x-12)^2+(z+2)^2<3: {80 - 15 * step}"]
        options = [word for setting in settings for word in ("--set", setting)]
        run("simulate", *options, "--seed", str(step), "-o", str(step))


def result_in(folder: Path) -> dict[str, bytes] | None:
    """The files of the folder's result but for those with times; None without a summary."""
    if not (folder / "summary.json").exists():
        return None
    names = json.loads((folder / "summary.json").read_text())["files"]
    files = {name: (folder / name).read_bytes() for name in [*names, "checkpoint.json"]}
    json.loads(files["checkpoint.json"].split(b"\n")[0])
    return {name: data for name, data in files.items() if name not in TIMED_FILES}


def stop(command: list[str], way: str, seconds: float, is_late: bool) -> str:
    """Returns the log. A late stop waits for the result to be written, which takes little time."""
    process = subprocess.Popen(
        [PROGRAM, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    while is_late and process.poll() is None and not Path("out/.partial/model.csv").exists():
        time.sleep(0.0005)
    time.sleep(random.uniform(0, 0.12 if is_late else seconds))
    if way != "full disk":
        process.send_signal(signal.Signals[way])
    elif process.poll() is None:
        size = random.choice([0, random.randrange(200_000)])
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
    return process.communicate()[1]


def progress_in(log: str, kind: str) -> list[int]:
    """The steps of a series that it has begun, or the iterations that it has printed."""
    return [int(n or 0) for n in (FIT_HEADING if kind == "series" else ITERATION_ROW).findall(log)]


def trial(kind: str, way: str, seconds: float) -> tuple[str, list[str]]:
    """What the folder held after the stop, and any faults."""
    out = Path("out")
    shutil.rmtree(out, ignore_errors=True)
    command = [*COMMANDS[kind], "-o", "out"]
    overwrites = random.random() < 0.5
    if overwrites:
        shutil.copytree("earlier", out)
    log = stop([*command, *["--overwrite"] * overwrites], way, seconds, random.random() < 0.3)
    held = result_in(out)
    whole = result_in(Path(kind))
    faults = []
    if held is None:
        state = "a resumable run" if out.exists() and any(out.iterdir()) else "nothing yet"
        if overwrites and not (out / ".complete").exists():
            faults.append("the earlier result is gone")
    elif held == whole:
        state = "the new result"
    elif held == result_in(Path("earlier")):
        state = "the earlier result"
    else:
        state = "an interrupted result"
        if json.loads((out / "summary.json").read_text())["status"] != "interrupted":
            faults.append("the result is a mixture")
    has_begun = state != "the earlier result" or (out / "checkpoint.next.json").exists()
    again = run(*command, "--resume" if has_begun else "--overwrite")
    before, after = progress_in(log, kind), progress_in(again, kind)
    if before and after and min(after) < max(before):
        faults.append(f"it had reached {max(before)}, but went on from {min(after)}")
    if result_in(out) != whole:
        faults.append("the resumed result differs")
    if {path.name for path in out.iterdir()} != {path.name for path in Path(kind).iterdir()}:
        faults.append("stray files are left")
    return state, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    n_faults = 0
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        simulate()
        run("invert", "4/simulated.ohm", "--reference", "1/simulated.ohm", "-o", "earlier")
        for kind, command in COMMANDS.items():
            start = time.monotonic()
            run(*command, "-o", kind)
            seconds = time.monotonic() - start
            states: Counter[str] = Counter()
            for number in range(arguments.trials):
                way = ["SIGKILL", "SIGTERM", "full disk"][number % 3]
                state, faults = trial(kind, way, seconds)
                states[state] += 1
                n_faults += len(faults)
                for fault in faults:
                    print(f"{kind} {number}, {way}, {state}: {fault}", flush=True)
            print(f"{kind}: {dict(states)}", flush=True)
    print(f"{n_faults} faults.")
    sys.exit(1 if n_faults else 0)


if __name__ == "__main__":
    main()
