"""The product's own forward model and network inputs, through build/imaging_server."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from geology import Floats, Ground

BUILD = Path(__file__).resolve().parents[2] / "build"


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.requests, self.answers = process.stdin, process.stdout

    def send(self, values: Floats) -> None:
        self.requests.write(np.ascontiguousarray(values, np.float64).tobytes())
        self.requests.flush()

    def receive(self) -> Floats:
        """A row for each column of the server's matrix."""
        shape = np.frombuffer(self.answers.read(16), np.int64)
        if len(shape) == 0:
            raise ChildProcessError("imaging_server has ended")
        return np.frombuffer(self.answers.read(8 * shape.prod())).reshape(shape)


@contextmanager
def serving(*arguments: object) -> Iterator[Server]:
    command = [str(word) for word in (BUILD / "imaging_server", *arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Server(process)


def resistances(file: Path, grounds: list[Ground], cell_size: float) -> list[Floats]:
    """On a mesh of its own, whose cells have that size against an inversion's."""
    answers = []
    with serving(file, cell_size) as server:
        points = server.receive().T
        for ground in grounds:
            corners = 4 if ground.setting.width else 3
            server.send(np.exp(-ground.logs_at(*points).reshape(-1, corners).mean(axis=1)))
            answers.append(server.receive()[0])
    return answers
