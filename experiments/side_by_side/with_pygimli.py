"""pyGIMLi's side, and the synthetic readings for all three programs."""

from typing import Any

import numpy as np
import pygimli
from forward_cases import conductivity
from grounds import Ground
from peer_process import Answer, serve
from pygimli import meshtools
from pygimli.physics import ert
from surveys import REMOTE, Floats, Survey

pygimli.utils.noCache(True)  # cached geometric factors would shorten the repeats


def container(survey: Survey) -> Any:  # noqa: ANN401
    data = pygimli.DataContainerERT()
    for place in survey.electrodes:
        data.createSensor(place if survey.is_volume else [place[0], place[2]])
    data.resize(len(survey.abmn))
    for name, column in zip("abmn", survey.abmn.T, strict=True):
        data[name] = column
    data["valid"] = np.ones(data.size())
    return data


def mesh_for(survey: Survey, is_fine: bool = False) -> Any:  # noqa: ANN401
    """Its default mesh where it has one, and else one on which it can fit the data."""
    data = container(survey)
    spacing = survey.spacing
    spans = np.linalg.norm(np.ptp(survey.electrodes[survey.near_abmn], axis=1), axis=1)
    depth = 0.4 * (spans * np.where((survey.abmn == REMOTE).any(axis=1), 2, 1)).max()
    if survey.is_volume:
        sizes = {"paraDepth": depth, "paraMaxCellSize": spacing**3 / (12 if is_fine else 2)}
        block = meshtools.createParaMeshPLC3D(data, surfaceMeshQuality=34, **sizes)
        return meshtools.createMesh(block, quality=1.3)
    area = (0.3 * spacing) ** 2 if is_fine else 0
    if not survey.is_buried:  # the default depth, 0.4 of the line, is wasted on long lines
        sizes = {"paraDX": 0.25, "paraMaxCellSize": 4 * area} if is_fine else {}
        return ert.createInversionMesh(data, paraDepth=depth, **sizes)
    left, _, bottom = survey.electrodes.min(axis=0) - 3 * spacing
    right = survey.electrodes[:, 0].max() + 3 * spacing
    reach = 5 * max(right - left, -bottom)
    outline = meshtools.createWorld([left - reach, 0], [right + reach, bottom - reach], marker=1)
    outline += meshtools.createRectangle(
        [left, 0], [right, bottom], marker=2, area=area or spacing**2
    )
    for x, _, z in survey.electrodes:
        outline.createNode([x, z], marker=-99)
        outline.createNode([x, z - (0.1 if is_fine else 0.5) * spacing])
    return meshtools.createMesh(outline, quality=33)


def centres_of(mesh: Any) -> Floats:  # noqa: ANN401
    centres = np.array(mesh.cellCenters())
    return centres if mesh.dim() == 3 else centres[:, [0, 2, 1]]


def simulate(survey: Survey, ground: Ground | None, step: int = 0) -> Floats:
    """Resistances by quadratic elements on a fine mesh; without a ground, over 1 ohm m."""
    mesh = mesh_for(survey, is_fine=True).createP2()
    values = ground.resistivity(centres_of(mesh), step) if ground else np.ones(mesh.cellCount())
    scheme = container(survey)
    scheme["k"] = np.ones(scheme.size())
    data = ert.simulate(mesh, scheme, values, sr=False, calcOnly=True, verbose=False)
    return np.array(data["r"])


def forward(survey: Survey) -> Floats:
    """As in its inversion: its mesh, refined once, with the singularity removed."""
    mesh = mesh_for(survey).createH2()
    scheme = container(survey)
    scheme["k"] = 1 / survey.half_space_resistances()
    values = 1 / conductivity(centres_of(mesh))
    apparent = ert.simulate(mesh, scheme, values, returnArray=True, verbose=False)
    return np.array(apparent) / np.array(scheme["k"])


def invert(steps: list[Survey], weight: float, threads: int) -> Answer:
    """As its TimelapseERT does, later steps start from the first model and stay near it."""
    survey = steps[0]
    mesh = mesh_for(survey)
    factors = 1 / survey.half_space_resistances()
    if survey.has_terrain:
        factors = np.array(ert.createGeometricFactors(container(survey), numerical=True, mesh=mesh))
    manager = ert.ERTManager()
    manager.fop._core.setThreadCount(threads)  # its default leaves two cores idle
    predicted: list[Floats] = []
    options = {"mesh": mesh}
    for step in steps:
        assert step.resistances is not None
        data = container(step)
        data["k"], data["rhoa"], data["err"] = factors, factors * step.resistances, step.errors
        model = np.array(manager.invert(data, lam=weight, **options))
        if not predicted:
            options = {"startModel": model, "isReference": True}
        predicted.append(np.array(manager.inv.response) / factors)
    return Answer(
        predicted[0],
        centres_of(manager.paraDomain),
        model,
        lambda: np.array(manager.fop.response(np.ones(len(model)))) / factors,
    )


if __name__ == "__main__":
    serve(forward, invert)
