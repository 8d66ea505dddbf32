"""The forward model as a PyTorch function, and PyTorch's finite sums for the optimizers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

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
Context: TypeAlias = Any


def array_of(tensor: Tensor) -> Floats:
    return tensor.detach().to("cpu", torch.float64).numpy()


@dataclass
class Call:
    operator: Operator
    linear: Linearization = field(init=False)


class FirstOrderOnly(torch.autograd.Function):  # type: ignore[misc]
    """The identity, which refuses any derivative that has to pass through it."""

    generate_vmap_rule = True

    @staticmethod
    def forward(conductivity: Tensor) -> Tensor:
        return conductivity.clone()

    @staticmethod
    def setup_context(*_: object) -> None:
        pass

    @staticmethod
    def backward(*_: object) -> Tensor:
        raise NotImplementedError("the forward model has no second derivatives; lbfgs needs none")

    jvp = backward


class Product(torch.autograd.Function):  # type: ignore[misc]
    """With J or its transpose. PyTorch gets one mode by differentiating the other's product."""

    @staticmethod
    def forward(vector: Tensor, _place: Tensor, call: Call, transposes: bool) -> Tensor:
        times = call.linear.transpose_times if transposes else call.linear.times
        return torch.from_numpy(times(array_of(vector))).to(vector)

    @staticmethod
    def setup_context(context: Context, inputs: tuple[Any, ...], _: Tensor) -> None:
        context.place, context.call, context.transposes = inputs[1:]

    @staticmethod
    def backward(context: Context, vector: Tensor) -> tuple[Tensor, Tensor, None, None]:
        image = Product.apply(vector, context.place, context.call, not context.transposes)
        return image, torch.zeros_like(context.place), None, None

    @staticmethod
    def vmap(_: object, axes: tuple[int, ...], batch: Tensor, *rest: object) -> tuple[Tensor, int]:
        return torch.stack([Product.apply(each, *rest) for each in batch.unbind(axes[0])]), 0


class Predict(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(conductivity: Tensor, call: Call) -> Tensor:
        call.linear = call.operator.linearize(array_of(conductivity))
        return conductivity.new_tensor(call.linear.predicted.copy())

    @staticmethod
    def setup_context(context: Context, inputs: tuple[Tensor, Call], _: Tensor) -> None:
        context.place, context.call = inputs

    @staticmethod
    def backward(context: Context, weights: Tensor) -> tuple[Tensor, None]:
        place = FirstOrderOnly.apply(context.place)
        return Product.apply(weights, place, context.call, True), None

    @staticmethod
    def jvp(context: Context, change: Tensor, _: None) -> Tensor:
        return Product.apply(change, context.place.detach(), context.call, False)


def predict(operator: Operator, conductivity: Tensor) -> Tensor:
    """The readings in ohms over conductivities in S/m, with first derivatives in both modes.

    Leading dimensions are a batch. The work is done on the CPU in double precision.
    """
    if not conductivity.is_floating_point():
        conductivity = conductivity.double()
    if conductivity.dim() > 1:
        return torch.stack([predict(operator, each) for each in conductivity])
    return Predict.apply(conductivity, Call(operator))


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
