import numpy as np
import ohmlens
import ohmlens.autograd
import pytest
import torch

TANK = {"radius": 0.1, "tank_electrodes": 8, "currents": "adjacent", "measurements": "adjacent"}


@pytest.fixture(scope="module", params=["line", "tank", "layers"])
def operator(request):
    if request.param == "tank":
        return ohmlens.Operator(**TANK)
    shape = "layered" if request.param == "layers" else "auto"
    return ohmlens.Operator(ohmlens.plan("wenner", electrodes=10), geometry_type=shape)


def rough(operator):
    return operator.start * np.exp(0.3 * np.random.default_rng(1).normal(size=operator.shape[1]))


def test_uniform_ground_gives_its_resistivity():
    plan = ohmlens.plan("dipole-dipole", electrodes=12)
    operator = ohmlens.Operator(plan)
    readings = operator.predict(np.full(operator.shape[1], 0.01))
    np.testing.assert_allclose(readings * plan.geometric_factor, 100, 0.01)
    with pytest.raises(ohmlens.InputError, match="positive"):
        operator.predict(-operator.start)


def test_the_products_are_those_of_the_jacobian(operator):
    conductivity = rough(operator)
    linear = operator.linearize(conductivity)
    jacobian, products = linear.jacobian(), linear.as_linear_operator()
    v, w = (np.random.default_rng(2).normal(size=size) for size in operator.shape[::-1])
    # Readings are homogeneous of degree -1 in the conductivities.
    for one, other in [
        (jacobian @ conductivity, -operator.predict(conductivity)),
        (jacobian @ v, products @ v),
        (jacobian.T @ w, products.T @ w),
    ]:
        assert np.linalg.norm(one - other) < 1e-6 * np.linalg.norm(one)


def test_gradcheck_passes_in_both_modes(operator):
    logs = torch.tensor(np.log(rough(operator)), requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda x: ohmlens.autograd.predict(operator, x.exp()),
        logs,
        check_forward_ad=True,
        fast_mode=operator.shape[1] > 100,
    )


@pytest.mark.parametrize("method", ["newton-cg", "trust-region", "arc", "lbfgs"])
def test_a_finite_sum_reaches_its_least_squares_solution(method):
    torch.manual_seed(0)
    rows, labels = torch.randn(2000, 4).double(), torch.randn(2000, 1).double()
    layer = torch.nn.Linear(4, 1).double()
    sizes = set()

    def loss(terms):
        sizes.add(len(terms))
        return (layer(rows[terms]) - labels[terms]).square().mean()

    found = ohmlens.autograd.minimize(loss, layer.parameters(), 2000, method=method)
    exact = torch.linalg.lstsq(torch.cat([rows, rows[:, :1] ** 0], 1), labels).solution
    assert found.success
    torch.testing.assert_close(
        torch.cat([layer.weight[0], layer.bias]), exact[:, 0], rtol=0, atol=1e-6
    )
    assert (min(sizes) < 2000) == (found.nhev > 0) == (method != "lbfgs")


def test_each_route_gives_the_derivative_or_refuses():
    operator = ohmlens.Operator(ohmlens.plan("wenner", electrodes=7))
    start = torch.tensor(operator.start)

    def readings(conductivity):
        return ohmlens.autograd.predict(operator, conductivity)

    for jvp in (torch.func.jvp, torch.autograd.functional.jvp):
        values, change = jvp(readings, (start,), (start,))
        torch.testing.assert_close(change, -values)
    np.testing.assert_allclose(
        torch.func.jacrev(readings)(start), operator.jacobian(start), 0, 1e-12
    )
    with pytest.raises(NotImplementedError, match="second derivatives"):
        torch.autograd.functional.hvp(lambda x: readings(x).square().sum(), start, start)
