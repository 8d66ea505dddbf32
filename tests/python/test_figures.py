"""plot and extract, through the command and through Python."""

import csv
import io
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import ohmlens
import pytest
from PIL import Image


def texts_of(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def rows_of(run):
    assert run.returncode == 0, run.stderr
    return list(csv.DictReader(io.StringIO(run.stdout)))


def two_layers(array, seed, **more):
    plan = ohmlens.plan(array, electrodes=48, spacing=2)
    survey = ohmlens.simulate(plan, layers="50:6, 800", noise=0.02, seed=seed, **more).survey
    return ohmlens.invert(survey)


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layers") / "layers"
    two_layers("dipole-dipole", 1).save(folder)
    return folder


@pytest.fixture(scope="module")
def volume(tmp_path_factory):
    """10 ohm m in 100, between x = 8 and 14 m and from 0.5 to 2.5 m deep."""
    folder = tmp_path_factory.mktemp("volume") / "volume"
    plan = ohmlens.plan("dipole-dipole", electrodes=12, spacing=2, lines=4)
    body = "x > 8 && x < 14 && z < -0.5 && z > -2.5: 10"
    survey = ohmlens.simulate(plan, layers="100", bodies=body, noise=0.02, cell_size=2).survey
    ohmlens.invert(survey, cell_size=2, directory=folder)
    return folder


@pytest.mark.parametrize("array", ["wenner", "schlumberger", "dipole-dipole"])
def test_the_interface_of_two_layers_is_within_a_metre_and_in_its_range(array):
    result = two_layers(array, 5)
    for rule in (200, "rise"):
        table = ohmlens.extract(result, interface=rule)
        middle = table[np.abs(table["x"] - 47) < 5]
        assert len(middle) > 10
        assert np.abs(middle["z"] + 6).max() < 1
        assert (middle["lower"] < -6).all() and (middle["upper"] > -6).all()


def test_the_tables_have_their_columns_and_agree(command, layers):
    hole = rows_of(command("extract", layers, "--borehole", "47"))
    assert list(hole[0]) == ["z", "resistivity", "lower", "upper"]
    z, value, lower, upper = np.array([list(row.values()) for row in hole], float).T
    assert z[0] == 0 and (np.diff(z) < 0).all()
    assert (lower < value).all() and (value < upper).all()
    assert value[z > -3] == pytest.approx(50, rel=0.2)
    line = rows_of(command("extract", layers, "--interface", "200"))
    assert list(line[0]) == ["x", "z", "lower", "upper"]
    (pick,) = [row for row in line if row["x"] == "47"]
    assert np.interp(-float(pick["z"]), -z, value) == pytest.approx(200, rel=0.02)
    grid = ohmlens.extract(layers, grid=1)
    (point,) = grid[(grid["x"] == 47) & (grid["z"] == -2)]
    assert point["resistivity"] == pytest.approx(value[z == -2][0], rel=0.05)


def test_a_volume_beyond_a_value_comes_with_its_range(layers, volume):
    (area,) = ohmlens.extract(layers, below=200, region="x > 30 && x < 60")
    assert area["area"] == pytest.approx(30 * 6, rel=0.15)
    assert area["lower"] < 30 * 6 < area["upper"]
    (body,) = ohmlens.extract(volume, below=32)
    assert 0 < body["lower"] < body["volume"] < body["upper"]
    hole = ohmlens.extract(volume, borehole=(11, 3))
    beside = ohmlens.extract(volume, borehole=(3, 3))
    for table, truth in ((hole, 10), (beside, 100)):
        assert truth / 2 < table["resistivity"][table["z"] == -1][0] < 2 * truth


def test_a_figure_follows_its_options_and_keeps_text_as_text(command, layers):
    Path("log.csv").write_text("x;depth;resistivity\n40;1,5;50\n40;9;800\n")
    Path("base.csv").write_text("0 -6\n90 -6\n")
    title = '<script>&"Ω'
    run = command(
        *["plot", layers, "-o", "a.svg", "--range", 20, 2000, "--depth", 12, "--title", title],
        *["--ends", "Gate, Barn", "--log", "log.csv", "--known", "base.csv", "--interface", 200],
        *["--exaggeration", 3],
    )
    assert run.returncode == 0, run.stderr
    texts = texts_of("a.svg")
    assert {title, "Gate", "Barn", "20", "2000", "-10"} <= set(texts)
    assert "-14" not in texts and "-15" not in texts
    assert re.search(r"log\.csv.*base\.csv.*200 Ω m.*exaggeration 3", " ".join(texts))
    ohmlens.plot(layers, "deep.svg", depth=1000)  # which ends with the model
    assert {"-10", "0"} <= set(texts_of("deep.svg"))
    ohmlens.plot(layers, "a.pdf")
    assert b"/ToUnicode" in Path("a.pdf").read_bytes()


def test_the_colours_are_those_of_the_values(layers):
    ohmlens.plot(layers, "a.png", range=(10, 1000), colours="grey", depth=12, title="")
    ohmlens.plot(layers, "b.png", range=(10, 1000), colours="grey", depth=12, style="cells")
    for name in ("a.png", "b.png"):
        picture = np.asarray(Image.open(name).convert("L"), float)
        column = picture[150:, picture.shape[1] // 2]
        assert 10 * 100 ** ((np.median(column[30:90]) - 32) / 208) == pytest.approx(50, rel=0.3)


def test_volumes_have_slices_cuts_surfaces_and_fences(layers, volume):
    ohmlens.plot(volume, "cut.svg", slices=(1, 2), cut=[(0, 3, 22, 3), (11, 0, 11, 6)])
    assert {"1 m deep", "2 m deep", "A", "A′", "B", "B′"} <= set(texts_of("cut.svg"))
    ohmlens.plot(volume, "body.svg", isosurface=40)
    assert Path("body.svg").read_text().count("<path") > 500
    ohmlens.plot([layers, volume], "fence.svg", show="fence")
    assert {"layers", "A–A′", "z (m)"} <= set(texts_of("fence.svg"))


@pytest.mark.parametrize("name", ["finished", "series", "unfinished"])
def test_results_of_the_first_release_are_drawn_and_read(command, root, name):
    folder = shutil.copytree(root / "tests/released" / name, name)
    for show in ("model", "fit", "readings"):
        assert command("plot", folder, "-o", f"{show}.svg", "--show", show).returncode == 0
    assert "Calculated apparent resistivity" in texts_of("fit.svg")
    assert command("export", folder, "-o", "line.dxf").returncode == 0
    stored = ohmlens.load(folder)
    x = np.median(stored.centres[:, 0])
    top = rows_of(command("extract", folder, "--borehole", x))[2]
    nearest = np.hypot(stored.centres[:, 0] - x, stored.centres[:, 2] - float(top["z"])).argmin()
    assert float(top["resistivity"]) == pytest.approx(stored.resistivity[nearest], rel=0.2)
    assert top["lower"] == "nan"


def test_a_log_that_misses_the_section_is_not_passed_over(command, layers):
    Path("log.csv").write_text("x,z,resistivity\n40,101,50\n40,95,800\n")
    run = command("plot", layers, "-o", "a.svg", "--log", "log.csv")
    assert "log.csv lies outside" in run.stderr
    assert "log.csv" not in " ".join(texts_of("a.svg"))


def test_a_sounding_is_drawn_with_its_curve(root):
    ohmlens.invert(root / "experiments/cookbook/sounding.csv", directory="out")
    ohmlens.plot("out", "a.svg")
    assert "AB/2 (m)" in texts_of("a.svg")


def test_a_survey_is_drawn_before_any_inversion(command, root):
    assert command("plot", root / "experiments/hillside.ohm", "-o", "a.svg").returncode == 0
    assert {"Measured", "Apparent resistivity (Ω m)"} <= set(texts_of("a.svg"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("plot -o a.jpg", "must end in"),
        ("plot -o a.png --range 100 10", "the lower one first"),
        ("plot -o a.png --range 0 10", "above 0"),
        ("plot -o a.png --field phase", "no field"),
        ("plot -o a.png --cut 0,0,1,1", "through a volume"),
        ("plot -o a.png --seasons 8,10", "Data/Dates"),
        ("plot -o kept.png", "--overwrite"),
        ("extract", "ask for one"),
        ("extract --borehole 500", "outside the model"),
        ("extract --borehole 40,300", "beside the line"),
        ("extract --interface -5", "cannot be"),
        ("extract --interface 200 --grid 0.000001", "larger step"),
        ("extract --below 10 --region 20<x<30", "write a range"),
        ("extract --above 50 --below 10", "both above and below"),
        ("extract --borehole 40 -o a.xlsx", ".csv"),
        ("export -o a.kml --crs 25832 --origin 48.7,9.1", "outside the area"),
        ("export -o a.tif --slices 500", "would be empty"),
        ("extract --below 10 --region x>900", "no cell"),
        ("export -o a.kml", "needs a coordinate system"),
        ("export -o a.gpkg --crs EPSG:4326", "no map in metres"),
    ],
)
def test_a_slip_is_named_and_writes_nothing(command, layers, words, cause):
    Path("kept.png").write_text("mine")
    name, *options = words.split()
    run = command(name, layers, *options)
    assert run.returncode == 2
    assert cause in run.stderr
    assert [path.name for path in Path().iterdir()] == ["kept.png"]
    assert Path("kept.png").read_text() == "mine"
