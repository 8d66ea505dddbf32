from pathlib import Path

import numpy as np
import ohmlens
import pytest
from ohmlens import InputError, Survey

PLACES = [[0, 0, 0], [2, 0, 0], [4, 0, 0], [6, 0, 0]]


def test_a_wenner_and_a_pole_array_have_their_factors():
    survey = Survey(PLACES, [[0, 3, 1, 2], [0, -1, 1, -1]], resistance=[1, 2])
    np.testing.assert_allclose(survey.apparent_resistivity, [4 * np.pi, 8 * np.pi])
    other = survey.with_values(apparent_resistivity=100)
    np.testing.assert_allclose(other.resistance, 100 / (4 * np.pi))
    assert list(other.columns) == ["apparent_resistivity"]
    assert list(other.with_values(resistance=None).columns) == ["apparent_resistivity"]


@pytest.mark.parametrize("places", [[0, 2, 4, 6], np.array(PLACES, np.float32)[:, ::2]])
def test_fewer_columns_are_x_and_z(places):
    np.testing.assert_array_equal(Survey(places, np.array([[0.0, 3, 1, 2]])).electrodes, PLACES)


def test_arrays_are_views_that_outlive_the_survey(line):
    part = line[::2]
    values = part.resistance
    assert np.shares_memory(values, part.columns["resistance"])
    del part
    np.testing.assert_array_equal(values, line.resistance[::2])
    with pytest.raises(ValueError, match="read-only"):
        values[0] = 1


def test_a_masked_value_is_missing():
    values = np.ma.array([1.0, 2.0], mask=[False, True])
    assert np.isnan(Survey(PLACES, [[0, 3, 1, 2]] * 2, resistance=values).resistance[1])


@pytest.mark.parametrize(
    ("abmn", "columns", "message"),
    [
        ([[1, 4, 2, 3]], {}, "count from 0"),
        ([[0, 3, 1, 2**32 + 2]], {}, "count from 0"),
        ([[0, 3, 1, 1.5]], {}, "whole numbers"),
        ([[0, 3, 1]], {}, r"shape \(n, 4\)"),
        (np.empty((0, 4)), {}, "no readings"),
        ([[0, 3, 1, 2]], {"resistance": [1, 2]}, r"shape \(1\)"),
        ([[0, 3, 1, 2]], {"resistance": [1j]}, "real numbers"),
        ([[0, 3, 1, 2]], {"relative_error": -1}, "negative"),
        ([[0, 3, 1, 2]], {"rhoa": [1]}, "has no rhoa"),
    ],
)
def test_bad_arrays_are_named(abmn, columns, message):
    with pytest.raises(InputError, match=message):
        Survey(PLACES, abmn, **columns)


def test_a_bad_file_has_the_commands_message(command):
    with open("bad.ohm", "wb") as file:
        file.write(b"2\n# x z\n0 0\n1 0\n1\n# a b m n r\n1 0 2\xe9 0 1\n")
    with pytest.raises(InputError) as caught:
        ohmlens.read("bad.ohm")
    assert "bad.ohm:7" in str(caught.value)
    with pytest.raises(InputError) as caught:
        ohmlens.read("none.ohm")
    assert command("invert", "none.ohm").stderr == f"ohmlens: {caught.value}\n"


def test_filters_and_files_keep_the_right_readings(line):
    kept = line.filter(exclude_electrodes=[1, 16], max_geometric_factor=500)
    is_kept = ~np.isin(line.abmn, [0, 15]).any(axis=1) & (abs(line.geometric_factor) <= 500)
    np.testing.assert_array_equal(kept.abmn, line[is_kept].abmn)
    line.save("line.ohm")
    np.testing.assert_allclose(ohmlens.read("line.ohm").resistance, line.resistance, 1e-7)
    with pytest.raises(InputError, match="exists"):
        kept.save("line.ohm")


def test_one_of_several_soundings_must_be_chosen_in_reading():
    rows = "".join(f"{half},0.5,{100 + half},{50 + half}\n" for half in (2, 3, 5, 8, 12, 20))
    with open("two.csv", "w") as file:
        file.write("AB/2,MN/2,VES1,VES2\n" + rows)
    with pytest.raises(InputError, match="several soundings"):
        ohmlens.read("two.csv")
    assert ohmlens.read("two.csv", site="VES2").apparent_resistivity[0] == pytest.approx(52)
    with pytest.raises(InputError, match="give it to `read`"):
        ohmlens.invert(ohmlens.read("two.csv", site="VES1"), site="VES2")


def test_pygimlis_survey_keeps_its_readings():
    ert = pytest.importorskip("pygimli.physics.ert")
    data = ert.createData(elecs=np.arange(8.0), schemeName="pd")
    data["r"] = 100 / data["k"]
    data.markInvalid([0])
    survey = ohmlens.from_pygimli(data)
    assert len(survey) == data.size() - 1
    np.testing.assert_allclose(survey.with_values(geometric_factor=None).apparent_resistivity, 100)


def test_simpegs_survey_keeps_its_poles_and_currents():
    simpeg = pytest.importorskip("simpeg")
    from simpeg.electromagnetics.static import resistivity as dc

    receiver = dc.receivers.Dipole(np.array([[2.0, 0]]), np.array([[4.0, 0]]))
    sources = [
        dc.sources.Dipole([receiver], np.r_[0.0, 0], np.r_[6.0, 0], current=2.0),
        dc.sources.Pole([receiver], np.r_[0.0, 0]),
    ]
    volts = np.array([2 * 100 / (4 * np.pi), 100 / (8 * np.pi)])
    survey = ohmlens.from_simpeg(simpeg.data.Data(dc.Survey(sources), volts, relative_error=0.05))
    np.testing.assert_array_equal(survey.abmn, [[0, 3, 1, 2], [0, -1, 1, 2]])
    np.testing.assert_allclose(survey.apparent_resistivity, 100)
    np.testing.assert_allclose(survey.columns["relative_error"], 0.05)


def test_an_exclusion_list_takes_readings_electrodes_and_runs(line):
    line.save("line.ohm")
    Path("bad.txt").write_text(
        "Line 1, by hand\na;b;m;n\n" + ";".join(map(str, line.abmn[0] + 1)) + "\n\n14-15\n16;;;\n"
    )
    with pytest.warns(ohmlens.InputWarning, match="Set aside"):
        used = ohmlens.invert("line.ohm", exclude_file="bad.txt", prior_kind="smooth").used
    assert (used[1:] == (line.abmn[1:] < 13).all(axis=1)).all() and not used[0]
    Path("bad.txt").write_text("3\nelectrode 7\n")
    with pytest.raises(ohmlens.InputError, match="bad.txt:2"):
        ohmlens.invert("line.ohm", exclude_file="bad.txt")
