import numpy as np
import ohmlens
import pytest
from ohmlens.estimators import LeastSquares, LogisticRegression, SoftmaxRegression
from scipy import optimize, sparse
from scipy.optimize import rosen, rosen_der, rosen_hess, rosen_hess_prod
from sklearn import datasets, linear_model
from sklearn.utils.estimator_checks import check_estimator

START = [-1.2, 1, 0.8]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"jac": rosen_der},
        {"jac": rosen_der, "hessp": rosen_hess_prod, "method": "arc"},
        {"jac": rosen_der, "hess": rosen_hess, "method": "trust-region"},
        {"jac": rosen_der, "method": "newton-cg"},
    ],
)
def test_rosenbrocks_valley_ends_at_ones(arguments):
    found = ohmlens.minimize(rosen, START, **arguments)
    assert isinstance(found, optimize.OptimizeResult) and found.success
    np.testing.assert_allclose(found.x, 1, 1e-4)
    assert found.fun == rosen(found.x)


def test_it_is_a_method_of_scipys():
    seen = []
    found = optimize.minimize(
        lambda x, centre: ((x - centre) @ (x - centre), 2 * (x - centre)),
        [0.0, 0.0],
        args=(np.array([2.0, -3.0]),),
        method=ohmlens.minimize,
        jac=True,
        bounds=[(None, 1), (-5, None)],
        tol=1e-10,
        callback=seen.append,
        options={"maxiter": 50},
    )
    np.testing.assert_allclose(found.x, [1, -3])
    assert len(seen) == found.nit


def test_a_steep_start_is_no_reason_to_end_early():
    np.testing.assert_allclose(ohmlens.minimize(rosen, [-120, 100], jac=rosen_der).x, 1, 1e-4)
    found = ohmlens.minimize(rosen, [-120, 100], jac=rosen_der, options={"gtol": 1e-9})
    assert np.linalg.norm(found.jac) < 1e-9


def test_differences_stay_within_the_bounds():
    found = ohmlens.minimize(lambda x: (x**1.5 + x * [1, -1.5]).sum(), [1, 2], bounds=[(0, 2)] * 2)
    np.testing.assert_allclose(found.x, [0, 1], 0, 1e-5)


def test_stops_and_faults_come_through():
    def stop(intermediate_result):
        raise StopIteration

    assert ohmlens.minimize(rosen, START, callback=stop).nit == 1
    assert not ohmlens.minimize(rosen, START, options={"maxiter": 2}).success
    with pytest.raises(ZeroDivisionError):
        ohmlens.minimize(lambda x: 1 / 0, START)
    with pytest.raises(ohmlens.InputError, match="shape"):
        ohmlens.minimize(rosen, START, jac=lambda x: x[:2])
    with pytest.raises(ohmlens.InputError, match="constraints"):
        ohmlens.minimize(rosen, START, constraints={"type": "eq", "fun": sum})


@pytest.mark.parametrize("kind", [LogisticRegression, SoftmaxRegression, LeastSquares])
def test_scikit_learn_accepts_the_estimator(kind):
    check_estimator(kind())


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_the_defaults_are_scikit_learns(n_classes, stored):
    rows, labels = datasets.make_classification(
        300, n_informative=5, n_classes=n_classes, shift=1, random_state=0
    )
    for own, usual in [
        (LogisticRegression(), linear_model.LogisticRegression(solver="newton-cg", tol=1e-10)),
        (LeastSquares(), linear_model.Ridge()),
    ]:
        own.fit(stored(rows), labels)
        usual.fit(rows, labels)
        np.testing.assert_allclose(own.coef_, usual.coef_, 0, 1e-3)
        np.testing.assert_allclose(own.intercept_, usual.intercept_, 0, 2e-3)
