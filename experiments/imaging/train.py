#!/usr/bin/env python3
"""Simulates grounds, trains the networks on them, and writes their weights into the source tree.

It needs build/imaging_server, NumPy, SciPy and PyTorch. Examples in the folder are used again.
"""

import argparse
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import examples
import network
import numpy as np
import torch
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[2]
BATCH = {2: 16, 3: 6}
LAYOUTS = {2: torch.channels_last, 3: torch.channels_last_3d}
# The dimension, the counts of mild and of harsh surveys, and the epochs.
KINDS = {"profile": (2, 750, 500, 22), "volume": (3, 224, 0, 20)}
CHECKED_EVERY = 16  # of the surveys, to follow the training with
OUTER_WEIGHT = 0.15  # of the pixels outside the trapezoid, all together


@dataclass
class Batch:
    inputs: Tensor
    targets: Tensor  # at two points in each pixel
    judged: Tensor  # each pixel's share of the trapezoid
    areas: Tensor  # and of the whole

    def part(self, rows: Tensor) -> "Batch":
        return Batch(*(values[rows].float() for values in vars(self).values()))

    def varied(self) -> "Batch":
        """Mirrored at random, and often without some columns at its ends, which shifts it against
        the coarser levels."""
        parts = list(vars(self).values())
        if self.inputs.dim() == 5 and torch.rand(1) < 0.5:
            parts = [values.transpose(3, 4) for values in parts]
        for axis in range(3, self.inputs.dim()):
            size, block = parts[0].shape[axis], parts[0].shape[2] // 3
            if size > 2 * block and torch.rand(1) < 0.6:
                first = int(torch.randint(block + 1, ()))
                parts = [values.narrow(axis, first, size - block) for values in parts]
            if torch.rand(1) < 0.5:
                parts = [values.flip(axis) for values in parts]
        return Batch(*parts)


def load(files: list[Path]) -> list[Batch]:
    """One for each shape of image."""
    groups: dict[torch.Size, list[list[Tensor]]] = {}
    for file in files:
        with np.load(file) as stored:
            is_fit = stored["facts"][:, 1] < examples.WORST_CHI2
            parts = [torch.from_numpy(stored[name][is_fit]) for name in ("inputs", "targets")]
            for name in ("judged", "areas"):
                shares = torch.from_numpy(stored[name] / stored[name].sum()).float()
                parts.append(shares.expand(len(parts[0]), 1, *shares.shape))
        groups.setdefault(parts[0].shape[2:], []).append(parts)
    return [Batch(*map(torch.cat, zip(*group, strict=True))) for group in groups.values()]


def shuffled(groups: list[Batch], size: int) -> Iterator[Batch]:
    pieces = [(g, rows) for g in groups for rows in torch.randperm(len(g.inputs)).split(size)]
    for index in torch.randperm(len(pieces)):
        yield pieces[index][0].part(pieces[index][1]).varied()


def mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).flatten(2).sum(2).mean(1)


def spread(batch: Batch, weights: Tensor) -> Tensor:
    truth = batch.inputs[:, :1] + batch.targets
    centre = (mean(truth, weights) / weights.flatten(1).sum(1)).view(-1, *[1] * (truth.dim() - 1))
    return mean((truth - centre) ** 2, weights).sqrt()


def loss_of(outputs: Tensor, batch: Batch) -> Tensor:
    """The model error, plus the pinball loss of the 5% and 95% values."""
    weights = (1 - OUTER_WEIGHT) * batch.judged + OUTER_WEIGHT * batch.areas
    misses = batch.targets - outputs[:, :1]
    below, above = outputs[:, 1:2].clamp(max=4).exp(), outputs[:, 2:].clamp(max=4).exp()
    fixed = misses.detach()
    pinball = 0.05 * (below + above) + (fixed - above).relu() + (-fixed - below).relu()
    losses = mean(misses**2, weights).sqrt() + 2 * mean(pinball, (weights + batch.areas) / 2)
    return (losses / spread(batch, weights)).sum() / BATCH[outputs.dim() - 2]


def scores(net: nn.Module, groups: list[Batch]) -> str:
    rows = []
    with torch.no_grad():
        for group in groups:
            batch = group.part(torch.arange(len(group.inputs)))
            outputs = network.turned_mean(net, batch.inputs)
            misses = batch.targets - outputs[:, :1]
            is_held = (misses > -outputs[:, 1:2].exp()) & (misses < outputs[:, 2:].exp())
            errors = [mean(m**2, batch.judged).sqrt() for m in (batch.targets, misses)]
            scale = spread(batch, batch.judged)
            rows.append(torch.stack([*(e / scale for e in errors), mean(is_held, batch.judged)]))
    smooth, learned, held = torch.cat(rows, 1).mean(1)
    return f"model error {learned:.4f}, {learned / smooth:.3f} of smooth; the band holds {held:.3f}"


def orthogonalized(matrix: Tensor) -> Tensor:
    """By Newton-Schulz steps, with the coefficients of the Muon optimizer (Jordan, 2024)."""
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x


def train(net: nn.Module, groups: list[Batch], checks: list[Batch], epochs: int) -> None:
    """Muon for the blocks' weights and Adam for the rest, at rates that fall to zero."""
    rate, decay, momentum = 0.012, 0.06, 0.92
    dimension = groups[0].inputs.dim() - 2
    inner = [p for p in net[1].parameters() if p.dim() > 1 and p.shape[2] == 3]
    velocities = [torch.zeros_like(p) for p in inner]
    adam = torch.optim.AdamW([p for p in net.parameters() if all(p is not q for q in inner)])
    n_steps = epochs * sum(-(-len(group.inputs) // BATCH[dimension]) for group in groups)
    step = 0
    for epoch in range(epochs):
        for batch in shuffled(groups, BATCH[dimension]):
            step += 1
            share = min(step / 100, 1, 1.4 * (1 - step / n_steps))
            net.zero_grad()
            loss_of(net(batch.inputs.to(memory_format=LAYOUTS[dimension])), batch).backward()
            nn.utils.clip_grad_norm_(net.parameters(), 2)
            adam.param_groups[0]["lr"] = share * rate / 4
            adam.step()
            with torch.no_grad():
                for weights, velocity in zip(inner, velocities, strict=True):
                    velocity.mul_(momentum).add_(weights.grad)
                    change = orthogonalized((weights.grad + momentum * velocity).flatten(1))
                    weights -= share * rate * (change.reshape(weights.shape) + decay * weights)
        print(f"epoch {epoch + 1}: {scores(net, checks)}", flush=True)


def make(kind: str, first_seed: int, folder: Path) -> None:
    dimension, n_mild, n_harsh, epochs = KINDS[kind]
    folder.mkdir(parents=True, exist_ok=True)
    seeds = range(first_seed, first_seed + n_mild + n_harsh)
    files = {seed: folder / f"{seed}.npz" for seed in seeds}
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(examples.write_batch, file, seed, dimension, seed in seeds[n_mild:])
            for seed, file in files.items()
            if not file.exists()
        ]
    for job in jobs:
        job.result()

    torch.manual_seed(first_seed)
    net = network.u_net(dimension).to(memory_format=LAYOUTS[dimension])
    groups = load([file for seed, file in files.items() if seed % CHECKED_EVERY])
    checks = load([file for seed, file in files.items() if seed % CHECKED_EVERY == 0])
    print(f"{kind}: {sum(len(group.inputs) for group in groups)} grounds", flush=True)
    train(net, groups, checks, epochs)
    ranges = network.ranges_of([group.inputs for group in groups])
    network.write_weights(net, ranges, ROOT / f"inverse/imaging/{kind}_weights.bin")
    network.write_probe(net, dimension, ROOT / f"tests/inverse/{kind}_probe.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--seed", type=int, default=0, help="of the first survey, and of training")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/examples")
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        make(kind, arguments.seed, arguments.folder / kind)


if __name__ == "__main__":
    main()
