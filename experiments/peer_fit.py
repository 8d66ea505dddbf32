"""peer_fit.py FOLDER RIDGE LIBRARY METHOD TARGET SECONDS

Time scikit-learn or LIBLINEAR on the arrays that time_to_gap wrote, until the mean logistic loss
plus the ridge term is at most TARGET, and print one line of JSON. Loading is not timed.
"""

import json
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from liblinear import liblinearutil
from sklearn.linear_model import LogisticRegression
from sklearn.linear_model._linear_loss import LinearModelLoss

Data = tuple[Any, Any]  # the rows, dense or sparse, and their signs


def load(folder: Path) -> Data:
    labels = np.fromfile(folder / "labels")
    values = np.fromfile(folder / "values")
    starts = np.fromfile(folder / "starts", np.int64)
    signs = np.where(labels == labels.max(), 1.0, -1.0)
    if starts.size == 0:
        return values.reshape(labels.size, -1), signs
    columns = np.fromfile(folder / "columns", np.int32)
    return scipy.sparse.csr_matrix((values, columns, starts.astype(np.int32))), signs


def report(seconds: float, objective: float) -> None:
    print(json.dumps({"seconds": seconds, "objective": objective}), flush=True)
    os._exit(0)


def time_sklearn(data: Data, ridge: float, method: str, target: float, limit: float) -> None:
    """The run ends at the first value of the loss that meets the target."""
    lowest = np.inf

    def watched(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: object, **keywords: object) -> object:
            nonlocal lowest
            result = function(*arguments, **keywords)
            lowest = min(lowest, float(result[0] if isinstance(result, tuple) else result))
            if lowest <= target or time.perf_counter() - start > limit:
                report(time.perf_counter() - start, lowest)
            return result

        return call

    model = LogisticRegression(
        C=1 / (ridge * data[1].size), solver=method, fit_intercept=False, tol=1e-15, max_iter=10**6
    )
    model.fit(np.array([[-1.0], [1.0]]), [0, 1])  # loads what the first call loads
    LinearModelLoss.loss = watched(LinearModelLoss.loss)
    LinearModelLoss.loss_gradient = watched(LinearModelLoss.loss_gradient)
    start = time.perf_counter()
    model.fit(*data)
    report(time.perf_counter() - start, lowest)


def time_liblinear(data: Data, ridge: float, method: str, target: float, limit: float) -> None:
    """It cannot be watched, so this times the loosest of its tolerances that meets the target."""
    a, y = data
    problem = liblinearutil.problem(y, scipy.sparse.csr_matrix(a))
    solver = f"-s 0 -m {len(os.sched_getaffinity(0))}" if method == "primal" else "-s 7"

    def train(tolerance: float, pipe: Connection) -> None:
        options = liblinearutil.parameter(f"-q {solver} -c {1 / (ridge * y.size)} -e {tolerance}")
        start = time.perf_counter()
        model = liblinearutil.train(problem, options)
        seconds = time.perf_counter() - start
        pipe.send((seconds, np.array(model.get_decfun(model.get_labels().index(1))[0])))

    objective = float(np.log(2))
    for tolerance in 10.0 ** np.arange(-2 if method == "primal" else 0, -10, -0.5):
        receiver, sender = multiprocessing.Pipe()
        child = multiprocessing.get_context("fork").Process(target=train, args=(tolerance, sender))
        child.start()
        if not receiver.poll(limit):
            child.kill()
            report(limit, objective)
        seconds, w = receiver.recv()
        child.join()
        objective = float(np.logaddexp(0, -y * (a @ w)).mean() + ridge / 2 * w @ w)
        if objective <= target:
            break
    report(seconds, objective)


def main() -> None:
    folder, ridge, library, method, target, limit = sys.argv[1:]
    timer = time_sklearn if library == "sklearn" else time_liblinear
    timer(load(Path(folder)), float(ridge), method, float(target), float(limit))


if __name__ == "__main__":
    main()
