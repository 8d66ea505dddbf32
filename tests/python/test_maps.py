"""Exports, as GDAL's own tools read them."""

import json
import subprocess
from pathlib import Path

import numpy as np
import ohmlens
import pytest

CORNER = np.array([412_345.678, 5_712_345.678])
SYSTEM = "EPSG:32633"


def tool(*words, given=""):
    return subprocess.run(
        [str(word) for word in words], input=given, capture_output=True, text=True, check=True
    ).stdout


def features_of(file, *choice):
    to_map = [] if file.endswith("dxf") else ["-t_srs", SYSTEM]
    text = tool("ogr2ogr", "-f", "GeoJSON", "/vsistdout/", file, *choice, *to_map)
    return json.loads(text)["features"]


def electrodes_in(file):
    choice = ["-where", "Layer='electrodes'"] if file.endswith("dxf") else ["electrodes"]
    return np.array([point["geometry"]["coordinates"] for point in features_of(file, *choice)])


def way_of(bearing):
    return np.array([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))])


@pytest.fixture(scope="module")
def contact():
    """A line with electrodes 2 m apart, with 30 ohm m up to 14 m and 300 beyond."""
    plan = ohmlens.plan("dipole-dipole", electrodes=16, spacing=2)
    return ohmlens.simulate(plan, layers="30", bodies="x > 14: 300", noise=0.01).survey


@pytest.mark.parametrize("bearing", [0, 37, 90, 135, 180, 200, 270, 301])
def test_a_gps_line_in_any_direction_lies_where_it_was_surveyed(contact, bearing):
    scatter = np.random.default_rng(bearing).normal(0, 0.02, (16, 2))
    places = CORNER + np.outer(2 * np.arange(16), way_of(bearing)) + scatter
    given = "".join(f"{east} {north}\n" for east, north in places)
    degrees = tool("gdaltransform", "-s_srs", SYSTEM, "-t_srs", "EPSG:4326", given=given)
    rows = [line.split() for line in degrees.splitlines()]
    Path("gps.csv").write_text(
        "Name,Latitude (deg),Longitude (deg),Ellipsoidal height\n"
        + "".join(f"{i + 1},{row[1]},{row[0]},120\n" for i, row in enumerate(rows))
    )
    contact.save("line.ohm")
    result = ohmlens.invert("line.ohm", electrodes="gps.csv", prior_kind="smooth")
    assert result.summary["coordinate_system"] == SYSTEM
    assert result.summary["dimension"] == 2
    for file in ("a.gpkg", "a.kml", "a.dxf"):
        ohmlens.export(result, file)
        assert np.abs(electrodes_in(file) - np.c_[places, np.full(16, 120)]).max() < 0.002

    contours = features_of("a.gpkg", "contours", "-where", "resistivity=100")
    points = np.vstack([line["geometry"]["coordinates"] for line in contours])
    shallow = points[points[:, 2] > 119, :2] - CORNER
    assert shallow @ way_of(bearing) == pytest.approx(14, abs=1)
    assert shallow @ way_of(bearing + 90) == pytest.approx(0, abs=0.05)

    ohmlens.export(result, "a.tif", slices=0.5)
    for electrode, truth in ((3, 30), (12, 300)):
        value = tool("gdallocationinfo", "-valonly", "-geoloc", "a.tif", *places[electrode])
        assert float(value) == pytest.approx(truth, rel=0.2)
        (hole, *_) = ohmlens.extract(result, borehole=2 * electrode)
        assert hole["resistivity"] == pytest.approx(truth, rel=0.2)


def test_a_local_grid_is_put_on_the_map_with_its_pixels_in_their_places():
    plan = ohmlens.plan("dipole-dipole", electrodes=8, spacing=2, lines=4)
    slope = "exp(-max(0, min(9, 3 + x / 10 + y / 5)))"
    ground = ohmlens.simulate(plan, conductivity=slope)
    placing = {"crs": SYSTEM, "origin": (*CORNER, 80), "bearing": 20}
    ohmlens.export(ground, "a.gpkg", **placing)
    axes = np.array([way_of(20), way_of(-70)])
    assert (
        np.abs(electrodes_in("a.gpkg")[:, :2] - CORNER - plan.electrodes[:, :2] @ axes).max() < 1e-3
    )

    ohmlens.export(ground, "a.tif", slices=(0.5, 1), grid=0.25, **placing)
    assert '"EPSG",32633' in tool("gdalinfo", "a.tif")
    pixels = np.loadtxt(
        tool("gdal_translate", "-q", "-of", "XYZ", "a.tif", "/vsistdout/").splitlines()
    )
    x, y = axes @ (pixels[:, :2] - CORNER).T
    inside = (x > 1) & (x < 13) & (y > 1) & (y < 5)
    # The slope is 0.2% a centimetre.
    assert np.log(pixels[inside, 2]) == pytest.approx(3 + x[inside] / 10 + y[inside] / 5, abs=0.01)
    assert abs(np.mean(np.log(pixels[inside, 2]) - 3 - x[inside] / 10 - y[inside] / 5)) < 0.001

    ohmlens.export(ohmlens.simulate(plan, layers="50:2, 800"), "base.tif", interface=200, **placing)
    heights = tool("gdallocationinfo", "-valonly", "-geoloc", "base.tif", *(CORNER + [7, 3] @ axes))
    assert float(heights.split()[0]) == pytest.approx(78, abs=0.25)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Easting,Northing,Longitude,Latitude,ele", ",,-70.5,-{},7"),
        ("lat,NS,lon,EW,height", "{},S,70.5,W,7"),
    ],
)
def test_a_gps_table_may_have_hemispheres_or_an_empty_map(contact, header, row):
    contact.save("line.ohm")
    rows = [row.format(33 + 1.803e-5 * i) for i in range(16)]
    Path("gps.csv").write_text("\n".join([header, *rows]))
    given = "-70.5 -33 7"
    wanted = tool("gdaltransform", "-s_srs", "EPSG:4326", "-t_srs", "EPSG:32719", given=given)
    first = ohmlens.read("line.ohm", electrodes="gps.csv").electrodes[0]
    assert first == pytest.approx(np.array(wanted.split(), float), abs=1e-3)


@pytest.mark.parametrize(
    ("row", "system", "cause"),
    [
        ("0,0", "", "gps.csv:2: expected a latitude"),
        ("5131.2,1301.5", "", "decimal degrees"),
        ("51.5,13", "EPSG:3857", "not true to scale"),
        ("51.5,13", "EPSG:2263", "no map in metres"),
        ("51.5,13", "Mordor", "unknown"),
    ],
)
def test_positions_that_would_distort_the_line_are_refused(contact, row, system, cause):
    contact.save("line.ohm")
    Path("gps.csv").write_text("lat,lon\n" + f"{row}\n" * 16)
    with pytest.raises(ohmlens.InputError, match=cause):
        ohmlens.invert("line.ohm", electrodes="gps.csv", coordinate_system=system)
