"""Linear models by scikit-learn's conventions, fitted by any of the optimizers."""

from __future__ import annotations

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import ohmlens
from ohmlens._arrays import Floats

__all__ = ["LeastSquares", "LogisticRegression", "SoftmaxRegression"]


class LinearModel(BaseEstimator):  # type: ignore[misc]
    """Minimizes the mean loss + (ridge / 2) |w|² + l1 |w|₁.

    ridge, l1, method, tol, max_iter: None is the default of `ohmlens fit`. That of ridge is 1 over
        the number of rows, which is scikit-learn's C = 1 or alpha = 1.
    fit_intercept: by a further feature of the value intercept_scaling. The larger that is, the less
        the penalties bear on the intercept.
    random_state: of the methods that sample.
    options: further parameters of the section Optimizer, as {"hessian_sample": 0.1}.
    """

    def __init__(
        self,
        ridge: float | None = None,
        *,
        l1: float | None = None,
        fit_intercept: bool = True,
        intercept_scaling: float = 100.0,
        method: str | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        options: dict[str, object] | None = None,
    ) -> None:
        self.ridge = ridge
        self.l1 = l1
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.method = method
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.options = options

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _fit(self, features: ArrayLike, labels: ArrayLike, loss: str) -> None:
        constant = self.intercept_scaling if self.fit_intercept else 0
        seed = None
        if self.random_state is not None:
            seed = check_random_state(self.random_state).randint(np.iinfo(np.int32).max)
        keywords = {"ridge": self.ridge, "l1": self.l1, "method": self.method, "seed": seed}
        keywords |= {"tolerance": self.tol, "max_iterations": self.max_iter, "loss": loss}
        keywords |= self.options or {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The target was not reached", ohmlens.InputWarning)
            found = ohmlens.fit(features, labels, constant=constant, progress=False, **keywords)  # type: ignore[arg-type]
        weights = found.weights.T
        self.coef_ = weights[:, : self.n_features_in_].copy()
        self.intercept_ = constant * weights[:, -1]
        self.n_iter_ = found.summary["iterations"]
        self.summary_ = found.summary
        if found.summary["status"] != "converged":
            warnings.warn(found.summary["reason"], ConvergenceWarning, stacklevel=3)

    def _outputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        features = validate_data(self, X, accept_sparse="csr", reset=False)
        return features @ self.coef_.T + self.intercept_


class LogisticRegression(ClassifierMixin, LinearModel):  # type: ignore[misc]
    """With the logistic loss for two classes, and softmax for more."""

    _binary_loss = "logistic"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ohmlens.InputError("the labels need two classes, but have only one class")
        self._fit(features, indices, self._binary_loss if len(self.classes_) == 2 else "softmax")
        return self

    def _logits(self, X: ArrayLike) -> Floats:
        outputs = self._outputs(X)
        return np.c_[np.zeros_like(outputs), outputs] if outputs.shape[1] == 1 else outputs

    def decision_function(self, X: ArrayLike) -> Floats:
        """For two classes, the log odds of the second."""
        logits = self._logits(X)
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def predict(self, X: ArrayLike) -> Floats:
        best = self._logits(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> Floats:
        return special.softmax(self._logits(X), axis=1)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        return special.log_softmax(self._logits(X), axis=1)


class SoftmaxRegression(LogisticRegression):
    """With weights for each class, even if there are two."""

    _binary_loss = "softmax"


class LeastSquares(RegressorMixin, LinearModel):  # type: ignore[misc]
    """With half of the squared residual as the loss."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, y_numeric=True
        )
        self._fit(features, labels, "squares")
        self.coef_, self.intercept_ = self.coef_[0], self.intercept_[0]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._outputs(X)
