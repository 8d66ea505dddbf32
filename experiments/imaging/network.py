"""The residual U-Net, as inverse/imaging/network.cpp runs it, and the file of its weights."""

import itertools
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

N_INPUTS = 8
WIDTHS = {2: (16, 32, 48, 64), 3: (16, 24, 32)}
CONVOLUTIONS = {2: nn.Conv2d, 3: nn.Conv3d}
POOLS = {2: functional.avg_pool2d, 3: functional.avg_pool3d}
PROBES = {2: (24, 16), 3: (12, 8, 12)}
MARGIN = 0.15  # of the inputs, which are about 1 in size


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, dimension: int) -> None:
        super().__init__()
        self.first = CONVOLUTIONS[dimension](width, width, 3, padding=1)
        self.second = CONVOLUTIONS[dimension](width, width, 3, padding=1)
        nn.init.zeros_(self.second.weight)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(functional.silu(self.first(functional.silu(x))))


class Level(nn.Module):  # type: ignore[misc]
    """The members are declared in the order of their use, which is that of the file."""

    def __init__(self, widths: tuple[int, ...], dimension: int) -> None:
        super().__init__()
        self.before = Block(widths[0], dimension)
        self.is_last = len(widths) == 1
        if not self.is_last:
            self.down = CONVOLUTIONS[dimension](widths[0], widths[1], 1)
            self.inner = Level(widths[1:], dimension)
            self.up = CONVOLUTIONS[dimension](widths[1], widths[0], 1)
        self.after = Block(widths[0], dimension)

    def forward(self, x: Tensor) -> Tensor:
        x = self.before(x)
        if not self.is_last:
            coarse = self.up(self.inner(self.down(POOLS[x.dim() - 2](x, 2))))
            x = x + functional.interpolate(coarse, scale_factor=2)
        return self.after(x)


def u_net(dimension: int) -> nn.Module:
    """Its outputs are the correction, and the logarithms of the band's reach below and above."""
    widths, convolution = WIDTHS[dimension], CONVOLUTIONS[dimension]
    return nn.Sequential(
        convolution(N_INPUTS, widths[0], 3, padding=1),
        Level(widths, dimension),
        convolution(widths[0], 3, 1),
    )


def turned_mean(net: nn.Module, inputs: Tensor) -> Tensor:
    sideways = tuple(range(3, inputs.dim()))
    return (net(inputs) + net(inputs.flip(sideways)).flip(sideways)) / 2


def ranges_of(inputs: list[Tensor]) -> Tensor:
    """For each channel the least and the greatest mean, and the greatest spread, with a margin."""
    means = torch.cat([images.float().flatten(2).mean(2) for images in inputs])
    spreads = torch.cat([images.float().flatten(2).std(2) for images in inputs])
    return torch.cat([means.amin(0) - MARGIN, means.amax(0) + MARGIN, spreads.amax(0) + MARGIN])


def write_weights(net: nn.Module, ranges: Tensor, path: Path) -> None:
    """Half-precision numbers: the count of channels and their ranges, and then for each convolution
    its side, inputs, outputs, weights and biases."""
    convolutions = (module for module in net.modules() if hasattr(module, "weight"))
    parts = (
        (
            [layer.kernel_size[0], layer.in_channels, layer.out_channels],
            layer.weight.detach().movedim((1, 0), (-2, -1)).numpy().ravel(),
            layer.bias.detach().numpy(),
        )
        for layer in convolutions
    )
    np.concatenate([[N_INPUTS], ranges.numpy(), *itertools.chain(*parts)]).astype("<f2").tofile(
        path
    )


def write_probe(net: nn.Module, dimension: int, path: Path) -> None:
    """Every 37th output for the inputs sin(0), sin(0.01), ..., which a test asks of the product."""
    shape = (1, N_INPUTS, *PROBES[dimension])
    inputs = torch.sin(0.01 * torch.arange(np.prod(shape))).reshape(shape)
    with torch.no_grad():
        np.savetxt(path, turned_mean(net, inputs).numpy().ravel()[::37], "%.4f")
