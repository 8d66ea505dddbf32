"""SimPEG's side: pole sources, Pardiso, and a weight that cools fast."""

from typing import Any

import numpy as np
import simpeg
from discretize import TensorMesh, TreeMesh
from forward_cases import conductivity
from numpy.typing import NDArray
from peer_process import Answer, serve
from pymatsolver import Pardiso
from simpeg import directives, maps
from simpeg.electromagnetics.static import resistivity
from simpeg.electromagnetics.static.utils import generate_survey_from_abmn_locations
from surveys import Floats, Survey

CELLS_PER_SPACING = 4  # with fewer, its forward error is above 1%
CELLS_PER_AXIS = 48
HINTS = {"is_symmetric": True, "is_positive_definite": True}
SOLVER = {"solver": Pardiso, "solver_opts": HINTS}


def tree_for(survey: Survey, places: Floats) -> Any:  # noqa: ANN401
    cell = survey.spacing / CELLS_PER_SPACING
    count = 2 ** int(np.ceil(np.log2(4 * np.ptp(places, axis=0).max() / cell)))
    corner = places.min(axis=0) + cell * (np.round(np.ptp(places, axis=0) / cell / 2) - count / 2)
    corner[-1] = survey.height_at(places[:, 0]).max() - cell * count
    mesh = TreeMesh([[(cell, count)]] * places.shape[1], corner, diagonal_balance=True)
    mesh.refine_points(places, padding_cells_by_level=[3 if survey.is_volume else 6] * 4)
    return mesh


def plan_of(survey: Survey) -> tuple[Any, NDArray[np.int64]]:
    """Its survey, and the row of the file for each of its readings."""
    places = survey.electrodes if survey.is_volume else survey.electrodes[:, [0, 2]]
    abmn = survey.near_abmn  # it takes two electrodes at one place for a pole
    locations = {f"locations_{name}": places[abmn[:, i]] for i, name in enumerate("abmn")}
    plan, order = generate_survey_from_abmn_locations(
        **locations, data_type="volt", output_sorting=True
    )
    return plan, order


def forward_in_section(survey: Survey) -> Floats:
    mesh = tree_for(survey, survey.electrodes[:, [0, 2]])
    plan, order = plan_of(survey)
    simulation = resistivity.Simulation2DNodal(
        mesh,
        survey=plan,
        sigma=conductivity(np.insert(mesh.cell_centers, 1, 0, axis=1)),
        miniaturize=True,
        **SOLVER,
    )
    return simulation.dpred()[np.argsort(order)]


def forward_in_volume(survey: Survey) -> Floats:
    """On 48 cells along each axis, with all dipoles in one block and no further overhead."""
    cell = survey.spacing / 2
    n_padding = 7
    across = [
        (cell, n_padding, -1.6),
        (cell, CELLS_PER_AXIS - 2 * n_padding),
        (cell, n_padding, 1.6),
    ]
    mesh = TensorMesh([across, across, [(cell / 4, CELLS_PER_AXIS, -1.075)]], "00N")
    mesh.origin = [-mesh.nodes_x[n_padding + 1], -mesh.nodes_y[n_padding + 2], mesh.origin[2]]
    sigma = conductivity(mesh.cell_centers)
    matrix = resistivity.Simulation3DNodal(mesh, sigma=sigma).getA()
    probes = mesh.get_interpolation_matrix(survey.electrodes, "nodes")
    dipoles, source = np.unique(survey.abmn[:, :2], axis=0, return_inverse=True)
    loads = (probes[dipoles[:, 0]] - probes[dipoles[:, 1]]).T.toarray(order="F")
    potentials = probes @ (Pardiso(matrix, **HINTS) * loads)
    return potentials[survey.abmn[:, 2], source] - potentials[survey.abmn[:, 3], source]


def forward(survey: Survey) -> Floats:
    return (forward_in_volume if survey.is_volume else forward_in_section)(survey)


def invert(steps: list[Survey], weight: float, _threads: int) -> Answer:
    survey = steps[0]
    axes = [0, 1, 2] if survey.is_volume else [0, 2]
    places = survey.electrodes[:, axes]
    mesh = tree_for(survey, places)
    is_ground = mesh.cell_centers[:, -1] < survey.height_at(mesh.cell_centers[:, 0])
    plan, order = plan_of(survey)
    if survey.has_terrain:
        plan.drape_electrodes_on_topography(mesh, is_ground)
    size = int(is_ground.sum())
    kind = resistivity.Simulation3DNodal if survey.is_volume else resistivity.Simulation2DNodal
    simulation = kind(
        mesh,
        survey=plan,
        sigmaMap=maps.InjectActiveCells(mesh, is_ground, 1e-8) * maps.ExpMap(nP=size),
        storeJ=True,
        miniaturize=True,
        **SOLVER,
    )
    assert survey.resistances is not None
    model = start = np.full(
        size, -np.log(np.median(survey.resistances / survey.half_space_resistances()))
    )
    in_file_order = np.argsort(order)
    predicted: list[Floats] = []
    for step in steps:
        assert step.resistances is not None and step.errors is not None
        deviations = np.abs(step.errors * step.resistances)[order]
        data = simpeg.data.Data(plan, step.resistances[order], standard_deviation=deviations)
        problem = simpeg.inverse_problem.BaseInvProblem(
            simpeg.data_misfit.L2DataMisfit(data, simulation),
            simpeg.regularization.WeightedLeastSquares(
                mesh,
                active_cells=is_ground,
                reference_model=start,
                **{f"length_scale_{axis}": 100.0 for axis in "xyz"[: len(axes)]},
            ),
            simpeg.optimization.InexactGaussNewton(maxIter=20, cg_maxiter=30, cg_rtol=1e-3),
        )
        schedule = [
            directives.UpdateSensitivityWeights(threshold_value=1e-2),
            directives.UpdatePreconditioner(),
            directives.BetaEstimate_ByEig(beta0_ratio=weight, random_seed=1),
            directives.BetaSchedule(coolingFactor=5, coolingRate=1),
            directives.TargetMisfit(chifact=1),
        ]
        model = simpeg.inversion.BaseInversion(problem, schedule).run(start)
        start = start if predicted else model
        predicted.append(problem.dpred[in_file_order])
    centres = np.zeros((size, 3))
    centres[:, axes] = mesh.cell_centers[is_ground]
    return Answer(
        predicted[0], centres, np.exp(-model), lambda: simulation.dpred(0 * model)[in_file_order]
    )


if __name__ == "__main__":
    serve(forward, invert)
