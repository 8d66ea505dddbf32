"""The forward model and its derivatives, for your own priors and methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from ohmlens import _core
from ohmlens._arrays import File, Flags, Floats, Integers, numbers
from ohmlens._jobs import Readings, give
from ohmlens._log import Log
from ohmlens._model import Model
from ohmlens._parameters import Request
from ohmlens._survey import VALUES, Survey

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy.sparse.linalg import LinearOperator

    from ohmlens._keywords import SurveyKeywords


class Linearization:
    """The readings over one model, and their derivatives J by its conductivities.

    predicted: the readings, in ohms.
    shape: that of J, (readings, parameters).
    """

    def __init__(self, core: _core.Linearized, n_parameters: int) -> None:
        self._core = core
        self.predicted: Floats = core.readings()
        self.shape = (len(self.predicted), n_parameters)

    def times(self, change: ArrayLike) -> Floats:
        """J v, without forming J."""
        return self._core.times(numbers(change, "the change", self.shape[1]))

    def transpose_times(self, weights: ArrayLike) -> Floats:
        """J' w, without forming J."""
        return self._core.transpose_times(numbers(weights, "the weights", self.shape[0]))

    def jacobian(self) -> Floats:
        """J as a dense matrix."""
        return self._core.jacobian()

    def as_linear_operator(self) -> LinearOperator:
        """J for SciPy's iterative solvers."""
        from scipy.sparse.linalg import LinearOperator

        return LinearOperator(
            self.shape,
            matvec=lambda change: self.times(change.ravel()),
            rmatvec=lambda weights: self.transpose_times(weights.ravel()),
            dtype=float,
        )


class Operator:
    """The map from conductivities in S/m to readings in ohms, on the mesh that `invert` would use.

    It takes the data and the keywords of `invert`. Its parameters are the cells of the model, then
    those of the padding round it, and for a tank one for the contact of each electrode.

    observed, error, used: of each reading, after the screening. Without values in the data, they
        are simulated, by default over 1 S/m.
    start: the conductivities that an inversion would start from.
    centres: (cells, 3) metres, with the padding.
    n_model_cells: how many come before the padding.
    neighbours: (pairs, 2) cells that share a face.
    neighbour_weights: the roughness of x is their sum over the pairs, times (x[i] - x[j])².
    """

    def __init__(
        self,
        data: Readings | None = None,
        *,
        parameters: File | None = None,
        **keywords: Unpack[SurveyKeywords],
    ) -> None:
        request = Request(keywords, file=parameters)
        give(request, data)
        has_no_values = data is None or (
            isinstance(data, Survey) and not set(VALUES) & set(data.columns)
        )
        with Log(False) as log:
            self._core = _core.Operator.of_settings(request.checked("invert"), log, has_no_values)
        parts = self._core.parts()
        self.observed: Floats = parts["observed"]
        self.error: Floats = parts["error"]
        self.used: Flags = parts["used"]
        self.start: Floats = parts["start"]
        self.centres: Floats = parts["centres"]
        self.n_model_cells: int = parts["n_model_cells"]
        self.neighbours: Integers = parts["neighbours"]
        self.neighbour_weights: Floats = parts["neighbour_weights"]
        self.shape = (len(self.observed), len(self.start))

    def _conductivity(self, values: ArrayLike) -> Floats:
        return numbers(values, "the conductivity", self.shape[1])

    def predict(self, conductivity: ArrayLike) -> Floats:
        """The readings alone."""
        return self._core.predict(self._conductivity(conductivity))

    def linearize(self, conductivity: ArrayLike) -> Linearization:
        """The readings with their derivatives."""
        return Linearization(self._core.linearize(self._conductivity(conductivity)), self.shape[1])

    def jacobian(self, conductivity: ArrayLike) -> Floats:
        """The dense (readings, parameters) derivatives."""
        return self.linearize(conductivity).jacobian()

    def model(self, conductivity: ArrayLike) -> Model:
        """To plot or to convert; it leaves out the padding."""
        return Model(self._core.model(self._conductivity(conductivity)))
