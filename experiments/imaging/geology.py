"""Seeded grounds of many kinds, as ln(resistivity) at points. Lengths are in electrode spacings.

A ground is a host, some features in it, and a small-scale texture. The kinds in `UNSEEN` never
enter training.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Floats: TypeAlias = NDArray[np.float64]
MAX_CONTRAST = np.log(1000)


@dataclass(frozen=True)
class Setting:
    length: float  # of the line, which starts at x = 0
    reach: float  # the depth that its arrays see
    height_at: Callable[[Floats], Floats]
    width: float = 0  # of a grid, from y = 0; the ground under a line does not vary with y


class Canvas:
    """The points, and the draws that paint them. No draw depends on the points."""

    def __init__(self, setting: Setting, seed: int, x: Floats, y: Floats, depth: Floats) -> None:
        self.random = np.random.default_rng([seed, 1])
        self.length, self.reach = setting.length, setting.reach
        self.x, self.y, self.depth, self.width = x, y, depth, setting.width
        if self.width:  # x runs across the strike, and y from the middle along it
            turn = self.between(0, 2 * np.pi) if self.chance(0.7) else np.pi / 2 * self.chance(0.5)
            turned = (x - self.length / 2 + 1j * (y - self.width / 2)) * np.exp(1j * turn)
            sides = np.abs([np.cos(turn), np.sin(turn)])
            self.length, self.width = np.array([sides, sides[::-1]]) @ [self.length, self.width]
            self.x, self.y = turned.real + self.length / 2, turned.imag
        mean_height = setting.height_at(np.linspace(0, self.length)).mean()
        self.below_level = depth - setting.height_at(x) + mean_height
        self.contrast = self.size(0.6, 2.0)  # the usual step in ln(resistivity)
        self.logs = np.zeros_like(x)

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def size(self, low: float, high: float) -> float:
        return float(np.exp(self.between(np.log(low), np.log(high))))

    def chance(self, share: float) -> bool:
        return self.between(0, 1) < share

    def sign(self) -> int:
        return 1 if self.chance(0.5) else -1

    def step(self) -> float:
        return self.sign() * self.contrast * self.between(0.5, 1.7)

    def places(self, per_line: float) -> Floats:
        """At least one, and about so many for each six depths of line."""
        per_line *= max(1, self.width / (2.5 * self.reach))
        count = max(1, self.random.poisson(per_line * self.length / (6 * self.reach)))
        return self.random.uniform(0.03, 0.97, count) * self.length

    def aside(self, width: float) -> Floats | float:
        """The distance along the strike from a body of that half width, in its half lengths."""
        if not self.width:
            return 0
        middle = self.width * self.between(-0.4, 0.4)
        return np.abs(self.y - middle) / (width * self.size(0.6, 2.5))

    def field(self, length: float, z: Floats, octaves: int = 2) -> Floats:
        """Of unit variance, correlated over about that length sideways and over 1 in z."""
        total = np.zeros_like(z)
        axes = np.array([self.x / length, z, self.y / length][: 3 if self.width else 2])
        sizes = self.between(0.3, 0.7) ** np.arange(octaves)
        for octave, size in enumerate(sizes / np.linalg.norm(sizes)):
            normals = self.random.normal(size=(61, 23, 43) if self.width else (193, 47))
            lattice = ndimage.gaussian_filter(normals, 1.5, mode="wrap")
            places = 3 * 2.3**octave * axes
            values = ndimage.map_coordinates(lattice, places, order=1, mode="grid-wrap")
            total += size * values / lattice.std()
        return total

    def wave(self, length: float, octaves: int = 2) -> Floats:
        return self.field(length, np.zeros_like(self.x), octaves)

    def bedding(self) -> Floats:
        """The depth in a stack that is level, follows the terrain, or dips."""
        share = self.random.choice([0, 0, 1, self.between(0, 1)])
        dip = 0 if self.chance(0.55) else self.sign() * self.size(0.01, 0.35)
        dip *= min(1, 8 * self.reach / self.length)
        stack = (1 - share) * self.depth + share * self.below_level
        return np.asarray(
            stack + dip * (self.x.clip(-self.length, 2 * self.length) - self.length / 2)
        )

    def stack(self, place: Floats, count: int, relief: float) -> Floats:
        """Layers whose interfaces undulate by a share of their depth."""
        tops = np.sort([self.reach * self.between(0.2, 1.15) ** 2 for _ in range(count - 1)])
        softness = 0 if self.chance(0.75) else self.size(0.03, 0.3)
        logs = np.zeros_like(place)
        value = 0.0
        for top in tops:
            bend = relief * self.wave(self.reach * self.size(0.7, 5)) if relief else 0
            jump = self.step()
            jump *= -1 if abs(value + jump) > 2 * self.contrast else 1
            logs += jump * edge(place / top - np.exp(bend), softness)
            value += jump
        return logs

    def relief(self) -> float:
        return 0 if self.chance(0.35) else self.size(0.04, 0.45)

    def fill(self, distance: Floats, value: float | None = None) -> None:
        """Where the distance is negative."""
        share = edge(-distance, 0 if self.chance(0.8) else self.size(0.05, 0.3))
        if value is None and self.chance(0.4):
            self.logs += share * self.step()
        else:
            self.logs += share * ((1.3 * self.step() if value is None else value) - self.logs)

    def blob(self, x: float, depth: float, width: float, height: float, tilt: float) -> Floats:
        """The distance from an ellipse or ellipsoid, in its radii."""
        along = (self.x - x) * np.cos(tilt) + (self.depth - depth) * np.sin(tilt)
        across = (self.depth - depth) * np.cos(tilt) - (self.x - x) * np.sin(tilt)
        return np.asarray(np.hypot(np.hypot(along / width, across / height), self.aside(width)) - 1)


def edge(distance: Floats, softness: float) -> Floats:
    return 0.5 + 0.5 * (np.tanh(distance / softness) if softness else np.sign(distance))


def layers(c: Canvas) -> None:
    c.logs = c.stack(c.bedding(), c.random.choice([2, 2, 3, 3, 4, 5]), c.relief())


def beds(c: Canvas, place: Floats) -> Floats:
    tops = c.reach * (np.cumsum(c.random.exponential(c.size(0.06, 0.35), 400)) - 6)
    values = c.contrast * c.random.normal(0, 0.5, len(tops) + 1)
    values += c.contrast * c.between(0, 0.6) * (-1) ** np.arange(len(values))
    return np.asarray(values[np.searchsorted(tops, place)])


def thin_beds(c: Canvas) -> None:
    place = c.bedding() + c.reach * 0.3 * c.relief() * c.wave(c.reach * c.size(1, 5))
    c.logs = c.stack(place, c.random.integers(1, 4), 0) + c.between(0.5, 1) * beds(c, place)


def faults(c: Canvas) -> None:
    place = c.bedding()
    sides = [c.x - x - c.random.normal(0, 0.5) * c.depth for x in c.places(1)]
    for index, side in enumerate(sides):
        place = place + (-1) ** index * c.reach * c.between(0.15, 0.6) * (side > 0)
    cover = c.reach * c.between(-0.2, 0.25)
    c.logs = c.stack(place - c.reach * c.between(0, 0.2), c.random.integers(2, 6), 0.3 * c.relief())
    for index, side in enumerate(sides):
        c.logs += (-1) ** index * c.step() * (side > 0) * c.chance(0.5)
        if c.chance(0.3):
            c.logs -= c.contrast * (np.abs(side) < c.reach * c.size(0.04, 0.25))
    c.logs = np.where(c.depth < cover, c.step(), c.logs)


def folds(c: Canvas) -> None:
    length = c.reach * c.size(0.4, 2)
    lean = c.random.normal(0, 0.3) * c.depth
    place = c.depth + length * c.between(0.1, 0.6) * np.sin((c.x + lean) / length + c.between(0, 7))
    folded = beds(c, place / 2) if c.chance(0.4) else c.stack(place, c.random.integers(2, 6), 0)
    c.logs = np.where(c.depth < c.reach * c.between(-0.2, 0.2), c.step(), folded)


def gradients(c: Canvas) -> None:
    place = c.bedding() * np.exp(c.relief() * c.wave(c.reach * c.size(1, 5)))
    c.logs = 1.5 * c.step() * np.tanh(place / (c.reach * c.size(0.3, 2)))
    c.logs += c.between(0, 0.6) * c.contrast * c.wave(c.length * c.size(0.2, 1), 1)


def random_fields(c: Canvas) -> None:
    thickness = c.reach * c.size(0.15, 0.8)
    field = c.field(thickness * c.size(1, 10), c.bedding() / thickness, 3)
    if c.chance(0.4):  # facies
        field = np.digitize(field, np.sort(c.random.normal(0, 0.6, c.random.integers(1, 3)))) * 1.8
    c.logs = 0.7 * c.contrast * field


def weathering(c: Canvas) -> None:
    front = (
        c.reach
        * c.size(0.15, 0.8)
        * np.exp(c.size(0.15, 0.6) * c.wave(c.reach * c.size(0.4, 3), 3))
    )
    fresh = c.contrast * c.between(1, 2.2)
    c.logs = fresh * edge(c.depth / front - 1, c.size(0.05, 0.6))
    c.logs += c.contrast * c.between(-0.5, 1.3) * (c.depth < front * c.size(0.1, 0.4))
    if c.chance(0.4):  # core stones
        size = c.reach * c.size(0.08, 0.25)
        c.fill(1.4 - c.field(size, c.depth / size, 1), fresh)


def karst(c: Canvas) -> None:
    top = (
        c.reach
        * c.size(0.06, 0.4)
        * np.exp(c.size(0.2, 0.7) * c.wave(c.reach * c.size(0.2, 1.2), 3))
    )
    for x in c.places(1.2):
        depth, width = c.reach * c.between(0.2, 0.9), c.reach * c.size(0.12, 0.6)
        top += depth * np.exp(-(((c.x - x) / width) ** 2) - c.aside(width) ** 2)
    rock = c.contrast * c.between(1, 2.2)
    c.logs = rock * (c.depth > top)
    for x in c.places(1) if c.chance(0.6) else []:
        size = c.reach * c.size(0.08, 0.3)
        cave = c.blob(x, size + c.reach * c.between(0.15, 0.7), size * c.size(1, 2.5), size, 0)
        c.fill(cave, rock + 2.5 if c.chance(0.5) else -0.5)


def host(c: Canvas) -> None:
    """A quiet background for the kinds that are bodies."""
    if c.chance(0.65):
        c.random.choice(np.array([layers, layers, layers, gradients]))(c)
        c.logs *= c.between(0.3, 1)


def lenses(c: Canvas) -> None:
    rough = c.between(0, 0.25) * c.field(c.reach / 3, 5 * c.depth / c.reach, 1)
    for x in c.places(c.size(1, 3.5)):
        height = c.reach * c.size(0.07, 0.35)
        depth = height * c.between(0, 1.2) + c.reach * c.between(0, 0.65)
        c.fill(c.blob(x, depth, height * c.size(1, 7), height, c.random.normal(0, 0.15)) + rough)


def dykes(c: Canvas) -> None:
    top = c.reach * c.between(-0.1, 0.35)
    lean = c.random.normal(0, 0.6)
    for x in c.places(1.2):
        side = c.x - x - (lean + c.random.normal(0, 0.15)) * c.depth
        c.fill(
            np.maximum(np.abs(side) / (c.reach * c.size(0.06, 0.6)) - 1, (top - c.depth) / c.reach)
        )


def plumes(c: Canvas) -> None:
    rough = np.exp(c.between(0, 0.4) * c.field(c.reach / 2, 5 * c.depth / c.reach))
    for x in c.places(1):
        height, tilt = c.reach * c.size(0.12, 0.45), c.random.normal(0, 0.35)
        radius = 1 + c.blob(x, c.reach * c.between(0, 0.7), height * c.size(0.7, 6), height, tilt)
        strength = c.contrast * c.between(0.8, 2) * (-1 if c.chance(0.8) else 1)
        c.logs += strength * np.exp(-((radius * rough) ** c.between(1.5, 4)))


def man_made(c: Canvas) -> None:
    """Walls, cellars, pipes, trenches and fills."""
    for x in c.places(c.size(1, 4)):
        top = 0 if c.chance(0.25) else c.reach * c.size(0.04, 0.55)
        width, height = c.reach * c.size(0.08, 0.9), c.reach * c.size(0.06, 0.3)
        flare = c.between(0, 0.5) * (top == 0) * (c.depth - top) / (2 * height)
        on_map = np.maximum(np.abs(c.x - x) / width, c.aside(width))
        box = np.maximum(on_map + flare, np.abs(c.depth - top - height) / height) - 1
        c.fill(box if c.chance(0.75) else c.blob(x, top + height, height, height, 0))


def uniform(c: Canvas) -> None:
    c.logs = np.zeros_like(c.x)


def landslide(c: Canvas) -> None:
    x, width = c.length * c.between(0.3, 0.7), c.length * c.between(0.15, 0.35)
    bowl = c.blob(x, 0, width, c.reach * c.between(0.4, 0.9), 0)
    blocks = np.mod((c.x - x) * c.sign(), width * c.between(0.4, 0.9))
    c.logs = c.stack(np.where(bowl < 0, c.depth - 0.4 * blocks, c.depth), 3, 0)
    c.logs -= c.contrast * (0.6 * (bowl < 0) + (np.abs(bowl) < 0.08))


def salt_wedge(c: Canvas) -> None:
    inland = (c.x if c.chance(0.5) else c.length - c.x).clip(0) / (c.length * c.between(0.4, 1))
    salt = edge(c.depth / c.reach - np.sqrt(inland), c.between(0.05, 0.2))
    dry = c.depth < c.reach * c.between(0.1, 0.3) * np.tanh(3 * inland)
    c.logs = np.where(dry, c.contrast, -c.between(1.5, 3.5) * salt)


def channels(c: Canvas) -> None:
    c.logs = c.stack(c.depth, 2, 0) / 2
    for x in c.places(3):
        top, width = c.reach * c.between(0, 0.5), c.reach * c.size(0.4, 1.5)
        floor = c.reach * c.between(0.2, 0.5) * (1 - ((c.x - x) / width) ** 2)
        fining = c.contrast * (0.5 + 3 * (c.depth - top) / c.reach)
        c.logs = np.where((c.depth > top) & (c.depth < top + floor), fining, c.logs)


def breccia(c: Canvas) -> None:
    count = int(c.size(1.5, 4) * c.length / c.reach)
    centres = c.random.uniform([0, 0], [c.length, 1.5 * c.reach], (count, 2))
    distances = np.hypot(c.x[:, None] - centres[:, 0], c.depth[:, None] - centres[:, 1])
    c.logs = c.random.normal(0, 0.8 * c.contrast, count)[distances.argmin(axis=1)]


def permafrost(c: Canvas) -> None:
    period = c.reach * c.between(1, 2.5)
    active, base = c.reach * c.between(0.05, 0.15), c.reach * c.between(0.6, 1.3)
    is_frozen = (c.depth > active) & (c.depth < base)
    is_wedge = np.abs(np.mod(c.x, period) - period / 2) < 0.4 * (0.6 * c.reach - c.depth)
    talik = c.blob(c.length * c.between(0.2, 0.8), 0, c.reach * c.between(0.6, 1.5), 0.7 * base, 0)
    c.logs = is_frozen * (talik > 0) * c.contrast * (1.5 + is_wedge)


def change(c: Canvas, time: float) -> Floats:
    """Rain that seeps down, a plume that spreads and drifts, or a body that grows in contrast."""
    kind, strength = c.random.integers(3), c.size(0.3, 1.2) * (-1 if c.chance(0.8) else 1)
    if kind == 0:
        front = c.reach * c.size(0.15, 0.6) * time * np.exp(0.3 * c.wave(c.reach * c.size(0.5, 3)))
        return strength * edge(1 - c.depth / front, 0.3)
    height = c.reach * c.size(0.15, 0.35) * (np.sqrt(time) if kind == 1 else 1)
    drift = c.reach * time * c.random.normal(0, [0.5, 0.15]) * (kind == 1)
    x, depth = drift + np.array([c.length * c.between(0.25, 0.75), c.reach * c.between(0.15, 0.55)])
    distance = c.blob(x, depth, height * c.size(1, 4), height, 0)
    return strength * (edge(-distance, 0.4) if kind == 1 else time * edge(-distance, 0))


HOSTS = [layers, thin_beds, faults, folds, gradients, random_fields, weathering, karst]
BODIES = [lenses, dykes, plumes, man_made]
SEEN = [*HOSTS, *BODIES]
UNSEEN = [landslide, salt_wedge, channels, breccia, permafrost]


@dataclass(frozen=True)
class Ground:
    setting: Setting
    seed: int
    kind: Callable[[Canvas], None]
    time: float = 0  # from 0 to 1, over which it changes
    is_harsh: bool = False  # its steps are larger, and one alone may span the whole contrast

    def logs_at(self, x: Floats, y: Floats, depth: Floats) -> Floats:
        c = Canvas(self.setting, self.seed, x, y, depth)
        c.contrast *= c.size(1, 2) if self.is_harsh else 1
        if self.kind in BODIES:
            host(c)
        self.kind(c)
        if self.kind in SEEN and c.chance(0.25):
            c.random.choice(np.array(BODIES))(c)
        size = c.size(0.3, 1.2)
        texture = c.size(0.04, 0.25) * c.field(size * c.size(1, 5), depth / size)
        crust = c.size(0.02, 0.4) * c.wave(c.size(0.7, 6)) * np.exp(-depth / c.size(0.15, 0.6))
        logs = (c.logs + texture + crust).clip(-MAX_CONTRAST, MAX_CONTRAST)
        low = MAX_CONTRAST * (c.between(-0.9, -0.1) if self.is_harsh else c.between(-0.65, -0.35))
        logs = np.log(c.size(10, 1000)) + logs.clip(low, low + MAX_CONTRAST)
        return np.asarray(logs + (change(c, self.time) if self.time else 0))
