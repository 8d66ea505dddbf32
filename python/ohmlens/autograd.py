"""The forward model as a PyTorch function, and PyTorch's finite sums for the optimizers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import torch
from torch import Tensor

from ohmlens._arrays import Floats, Integers
from ohmlens._minimize import Function, minimize_sum
from ohmlens._operator import Linearization, Operator

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult

    from ohmlens._keywords import MinimizeKeywords

__all__ = ["minimize", "predict"]


def array_of(tensor: Tensor) -> Floats:
    return tensor.detach().to("cpu", torch.float64).numpy()


class Predict(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, conductivity: Tensor, operator: Operator) -> Tensor:  # noqa: ANN401
        linear: Linearization = operator.linearize(array_of(conductivity))
        context.linear = linear
        return conductivity.new_tensor(linear.predicted.copy())

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, weights: Tensor) -> tuple[Tensor, None]:  # noqa: ANN401
        return torch.from_numpy(context.linear.transpose_times(array_of(weights))).to(weights), None

    @staticmethod
    def jvp(context: Any, change: Tensor, _: None) -> Tensor:  # noqa: ANN401
        return torch.from_numpy(context.linear.times(array_of(change))).to(change)


def predict(operator: Operator, conductivity: Tensor) -> Tensor:
    """The readings in ohms over conductivities in S/m, with first derivatives in both modes.

    Leading dimensions are a batch. The work is done on the CPU in double precision.
    """
    if not conductivity.is_floating_point():
        conductivity = conductivity.double()
    if conductivity.dim() > 1:
        return torch.stack([predict(operator, each) for each in conductivity])
    return Predict.apply(conductivity, operator)


class FiniteSum:
    """A mean of terms as a function of all parameters in one vector."""

    def __init__(self, loss: Callable[[Tensor], Tensor], parameters: list[Tensor]) -> None:
        self.loss, self.parameters = loss, parameters
        self.place: tuple[Floats, Integers] | None = None

    def pieces(self, vector: Floats) -> list[Tensor]:
        parts = torch.from_numpy(vector).split([each.numel() for each in self.parameters])
        return [part.view_as(own).to(own) for part, own in zip(parts, self.parameters, strict=True)]

    def assign(self, x: Floats) -> None:
        with torch.no_grad():
            for parameter, values in zip(self.parameters, self.pieces(x), strict=True):
                parameter.copy_(values)

    def derivative(self, outputs: list[Tensor], weights: list[Tensor], again: bool) -> list[Tensor]:
        pairs = [pair for pair in zip(outputs, weights, strict=True) if pair[0].requires_grad]
        if not pairs:
            return [torch.zeros_like(each) for each in self.parameters]
        live, factors = zip(*pairs, strict=True)
        return list(
            torch.autograd.grad(
                live, self.parameters, factors, True, create_graph=again, materialize_grads=True
            )
        )

    def value(self, x: Floats, terms: Integers) -> float:
        """Keeps its graph, since a gradient or many products at one place are likely to follow."""
        if not (self.place and all(map(np.array_equal, self.place, (x, terms)))):
            self.assign(x)
            with torch.enable_grad():
                self.mean = self.loss(torch.from_numpy(terms).to(self.parameters[0].device))
            self.place, self.slopes = (x, terms), list[Tensor]()
        return float(self.mean.detach())

    def gradient(self, x: Floats, terms: Integers) -> Floats:
        self.value(x, terms)
        return joined(self.derivative([self.mean], [torch.ones_like(self.mean)], False))

    def product(self, x: Floats, terms: Integers, v: Floats) -> Floats:
        self.value(x, terms)
        self.slopes = self.slopes or self.derivative(
            [self.mean], [torch.ones_like(self.mean)], True
        )
        return joined(self.derivative(self.slopes, self.pieces(v), False))


def joined(tensors: list[Tensor]) -> Floats:
    return np.concatenate([array_of(each).ravel() for each in tensors])


def minimize(
    loss: Callable[[Tensor], Tensor],
    parameters: Iterable[Tensor] | Tensor,
    n_terms: int = 1,
    *,
    method: str | None = None,
    callback: Function | None = None,
    **keywords: Unpack[MinimizeKeywords],
) -> OptimizeResult:
    """Minimizes a mean of `n_terms` terms, and leaves the result in the parameters.

    loss: takes the indices of some terms, and returns their mean with any regularizer in full.
    parameters: the tensors that it depends on, such as `network.parameters()`.
    method: any that `ohmlens.minimize` takes.
    keywords: seed and the section Optimizer, as hessian_sample=0.1.

    The sub-sampled methods get their Hessian products from autograd.
    """
    tensors = [parameters] if isinstance(parameters, Tensor) else list(parameters)
    terms = FiniteSum(loss, [each for each in tensors if each.requires_grad])
    best = joined(terms.parameters) if terms.parameters else np.empty(0)
    try:
        functions = (terms.value, terms.gradient, terms.product)
        result = minimize_sum(
            functions, best, n_terms, {"method": method, **keywords}, callback=callback
        )
        best = result.x
        return result
    finally:  # never a trial point
        terms.assign(best)
