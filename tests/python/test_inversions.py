import ast
import os
import runpy
import signal
import threading
from pathlib import Path

import numpy as np
import ohmlens
import pytest
from ohmlens import InputError, InputWarning, _parameters

TANK = {"radius": 0.1, "tank_electrodes": 8, "currents": "adjacent", "measurements": "adjacent"}


def table(file):
    return np.genfromtxt(file, delimiter=",", names=True)


def test_it_gives_the_commands_result_and_writes_nothing(line, command, capfd):
    line.save("line.ohm")
    result = ohmlens.invert(ohmlens.read("line.ohm"), relative_error=0.03, progress=False)
    assert os.listdir() == ["line.ohm"]
    assert capfd.readouterr() == ("", "")
    command("invert", "line.ohm", "-o", "own", "--set", "Data/Relative error=0.03")
    model = table("own/model.csv")
    np.testing.assert_allclose(result.resistivity, model["resistivity"], 1e-8)
    np.testing.assert_allclose(result.centres[:, 2], model["z"], 1e-8)
    np.testing.assert_allclose(result.predicted, table("own/predicted.csv")["predicted"], 1e-8)
    result.save("saved")
    assert Path("saved/model.csv").read_text() == Path("own/model.csv").read_text()
    with pytest.raises(InputError, match="overwrite"):
        result.save("saved")
    result.save("saved", overwrite=True, report=False)
    assert not Path("saved/report.html").exists()


def test_a_saved_result_loads_whole_also_on_a_map(line):
    places = [5e5, 6e6, 80] + line.electrodes[:, :1] * [-0.6, 0.8, 0]
    result = ohmlens.invert(ohmlens.Survey(places, line.abmn, **line.columns))
    result.save("saved")
    loaded = ohmlens.load("saved")
    for name in ("resistivity", "lower", "sizes", "predicted", "observed", "abmn", "used"):
        np.testing.assert_allclose(getattr(loaded, name), getattr(result, name), 1e-7)
    np.testing.assert_allclose(loaded.centres, result.centres, 0, 1e-6)
    assert loaded.summary["chi2"] == result.summary["chi2"]
    np.testing.assert_allclose(loaded.plot().get_xlim(), result.plot().get_xlim(), 0, 1e-6)


def test_released_results_open(root):
    for name in ("finished", "series"):
        folder = root / "tests/released" / name
        loaded, model = ohmlens.load(folder), table(folder / "model.csv")
        np.testing.assert_allclose(loaded.resistivity, model["resistivity"], 1e-6)
        np.testing.assert_allclose(loaded.sizes, model["size"], 1e-6)
        assert "converged" in loaded._repr_html_()


def test_a_folder_gets_the_result_and_resumes(line, result):
    with pytest.warns(InputWarning, match="not reached"):
        ohmlens.invert(line, directory="out", max_iterations=1)
    for _ in range(2):
        resumed = ohmlens.invert(line, directory="out", resume=True)
        np.testing.assert_array_equal(resumed.resistivity, result.resistivity)
    assert "Resumed after iteration 1." in resumed.summary["notes"]


def test_a_series_finds_a_uniform_change(line):
    later = [line.with_values(resistance=factor * line.resistance) for factor in (0.9, 0.8)]
    steps = ohmlens.invert(later, reference=line).steps
    np.testing.assert_allclose(np.median(steps[1:] / steps[0], axis=1), [0.9, 0.8], 0.02)


def test_a_tank_from_arrays_shows_its_rod():
    water = ohmlens.simulate(conductivity="0.1", **TANK).voltages
    rod = "if((x - 0.05)^2 + y^2 < 0.025^2, 0.01, 0.1)"
    frame = ohmlens.simulate(conductivity=rod, noise=0.002, **TANK).voltages
    named = ohmlens.invert(frame, reference=water, **TANK)
    assert np.linalg.norm(named.centres[named.resistivity.argmax(), :2] - [0.05, 0]) < 0.025
    adjacent = np.eye(8) - np.roll(np.eye(8), 1, axis=0)
    given = ohmlens.invert(
        frame.reshape(8, 8), reference=water, radius=0.1, currents=adjacent, measurements=adjacent
    )
    np.testing.assert_allclose(given.resistivity, named.resistivity, 1e-9)


def test_every_parameter_has_a_keyword_and_a_current_type(root):
    stubs = runpy.run_path(root / "python/write_keywords.py")
    families = [_parameters.keywords_of(sections) for sections, *_ in stubs["FAMILIES"].values()]
    reached = {row.key for family in families for row in family.values()}
    assert {row.key for row in ohmlens.parameters()} - reached == {"Command"}
    stored = (root / "python/ohmlens/_keywords.pyi").read_text()
    assert ast.dump(ast.parse(stored)) == ast.dump(ast.parse(stubs["text"]()))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"relative_eror": 1}, 'did you mean "relative_error"'),
        ({"prior_kind": "sharp"}, "allowed: auto"),
        ({"max_iterations": 2.5}, "a whole number"),
        ({"kind": "smooth", "prior_kind": "blocky"}, "both set Prior/Kind"),
        ({"imaging": "one-step"}, "cannot use imaging"),
    ],
)
def test_bad_keywords_are_named(line, keywords, message):
    with pytest.raises(InputError, match=message):
        ohmlens.invert(line, **keywords)


def test_keywords_beat_a_parameter_file(line):
    Path("own.prm").write_text("set Seed = 5\nsubsection Prior\nset Kind = blocky\nend\n")
    summary = ohmlens.invert(line, parameters="own.prm", kind="smooth", band=np.False_).summary
    assert (summary["seed"], summary["prior"]) == (5, "smooth")


@pytest.mark.parametrize("stop", [lambda: True, lambda: signal.raise_signal(signal.SIGINT)])
def test_a_callback_or_ctrl_c_leaves_the_model_so_far(line, result, stop):
    with pytest.warns(InputWarning, match="not reached"):
        stopped = ohmlens.invert(line, callback=lambda row: row["iteration"] == 1 and stop())
    assert stopped.summary["status"] == "interrupted"
    assert stopped.summary["chi2"] == pytest.approx(result.history[1]["chi2"])


def test_a_callbacks_exception_comes_through(line):
    with pytest.raises(ZeroDivisionError):
        ohmlens.invert(line, callback=lambda row: 1 / 0)


def test_two_threads_invert_at_once(line, result):
    meeting = threading.Barrier(2, timeout=60)
    models = []

    def meet(row):
        meeting.wait()

    def work():
        models.append(ohmlens.invert(line, callback=meet).resistivity)

    threads = [threading.Thread(target=work) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    np.testing.assert_array_equal(models, [result.resistivity] * 2)


def test_the_summary_keeps_text_as_text(line):
    result = ohmlens.invert(line, kind="smooth")
    result.summary["notes"].append("<b>line.ohm</b>")
    assert "&lt;b&gt;line.ohm" in result._repr_html_()


def test_the_plot_has_the_models_colours(result):
    ax = result.plot(fade=False, clim=(10, 1000))
    ax.figure.canvas.draw()
    (cells,) = ax.collections
    wanted = cells.cmap(np.log10(result.resistivity / 10) / 2)
    np.testing.assert_allclose(cells.get_facecolor(), wanted, 0, 0.02)
    corners = np.array([path.vertices[:3] for path in cells.get_paths()])
    np.testing.assert_allclose(corners.mean(axis=1), result.centres[:, ::2], 0, 1e-9)


def test_a_sounding_is_a_curve(root):
    result = ohmlens.invert(root / "experiments/cookbook/sounding.csv")
    np.testing.assert_array_equal(result.plot().lines[0].get_xdata()[::2], result.resistivity)


def test_conversions_keep_the_cells(result):
    np.testing.assert_array_equal(result.to_pandas()["upper"], result.upper)
    np.testing.assert_array_equal(result.to_xarray()["predicted"], result.predicted)
    grid = result.to_pyvista().compute_cell_sizes()
    np.testing.assert_allclose(grid["Area"], result.sizes)
    np.testing.assert_array_equal(grid["resistivity"], result.resistivity)
