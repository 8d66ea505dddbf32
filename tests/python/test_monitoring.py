"""Series that grow, campaigns, and the check of a feature."""

import csv
import shutil
from pathlib import Path

import numpy as np
import ohmlens
import pytest
from PIL import Image

DATES = ["2026-01-10", "2026-04-10", "2026-07-10"]
TEMPERATURES = [5, 10, 20]


@pytest.fixture
def files(line):
    """The same ground, at three temperatures."""
    names = [f"line {date}.ohm" for date in DATES]
    for name, temperature in zip(names, TEMPERATURES, strict=True):
        line.with_values(resistance=line.resistance / (1 + 0.02 * (temperature - 25))).save(name)
    return names


def test_a_date_is_added_as_if_it_had_been_there_without_fitting_the_others(command, files):
    whole = ohmlens.invert(files[1:], reference=files[0])
    assert command("invert", files[1], "--reference", files[0], "-o", "out").returncode == 0
    run = command("add", "out", files[2])
    assert run.returncode == 0, run.stderr
    assert (
        "Step 2" in run.stderr and "Step 1" not in run.stderr and "The reference" not in run.stderr
    )
    added = ohmlens.load("out")
    assert added.summary["dates"] == DATES
    assert added.steps == pytest.approx(whole.steps, rel=0.01)
    assert "already" in command("add", "out", files[1]).stderr


def test_a_date_is_added_to_a_single_survey_and_to_a_series_of_the_first_release(root, files):
    ohmlens.invert(files[0], directory="one")
    assert ohmlens.add("one", files[1]).summary["dates"] == DATES[:2]
    shutil.copytree(root / "tests/released", "old")
    survey = ohmlens.read("old/later.ohm")
    survey.with_values(resistance=1.5 * survey.resistance).save("last.ohm")
    steps = ohmlens.add("old/series", "last.ohm").steps
    assert np.median(steps[2] / steps[1]) == pytest.approx(1.5, rel=0.05)


def test_temperature_is_taken_out_and_water_follows_archie(files):
    series = ohmlens.invert(files[1:], reference=files[0])
    rows = [
        f"{value},0;{date[8:]}.{date[5:7]}.{date[:4]};0,5"
        for date, value in zip(DATES, TEMPERATURES, strict=True)
    ]
    Path("soil.csv").write_text("\n".join(["Logger 3", "Temp (°C);Date;Depth (m)", *rows]))
    raw = ohmlens.extract(series, point=(7, 0.5))
    assert list(raw["date"]) == DATES
    assert raw["ratio"] == pytest.approx([1, 0.6 / 0.7, 0.6 / 0.9], rel=0.02)
    steady = ohmlens.extract(
        series, region="z > -1 && x > 4 && x < 11", temperature="soil.csv", water=(0.4, 4)
    )
    assert steady["ratio"] == pytest.approx(1, rel=0.02)
    assert steady["resistivity"] == pytest.approx(100, rel=0.1)
    assert steady["water_content"] == pytest.approx(np.sqrt(4 / steady["resistivity"]), rel=1e-3)

    rows = [
        f"{date},{cm},{1.8 * value + 32 + 18 * (cm - 50) / 50}"
        for date, value in zip(DATES, TEMPERATURES, strict=True)
        for cm in (0, 100)
    ]
    Path("us.csv").write_text(
        "\n".join(["date,depth (cm),temperature (°F)", *rows, f"{DATES[1]},50,-9999"])
    )
    assert ohmlens.extract(series, point=(7, 0.5), temperature="us.csv")["ratio"] == pytest.approx(
        1, rel=0.02
    )

    ohmlens.plot(series, "time.svg", point=(7, 0.5))
    assert "Apr 2026" in Path("time.svg").read_text()
    ohmlens.plot(series, "one.svg", step=DATES[1], field="ratio")
    assert DATES[1] in Path("one.svg").read_text() and DATES[2] not in Path("one.svg").read_text()
    ohmlens.plot(series, "film.gif")
    with Image.open("film.gif") as film:
        first = np.asarray(film.convert("RGB"))
        film.seek(2)
        assert film.n_frames == 3 and (np.asarray(film.convert("RGB")) != first).mean() > 0.1


def test_a_date_comes_from_the_file_or_from_a_setting(line):
    line.save("plain.ohm")
    text = Path("plain.ohm").read_text()
    Path("a.ohm").write_text("# Software date: 2001-02-03\n# Date: 14.03.2026 09:30\n" + text)
    assert ohmlens.invert("a.ohm", prior_kind="smooth").summary["dates"] == ["2026-03-14 09:30"]
    assert ohmlens.invert("a.ohm", dates="1 Feb 2026").summary["dates"] == ["2026-02-01"]
    with pytest.raises(ohmlens.InputError, match="Data/Dates"):
        ohmlens.invert("a.ohm", dates="1/2/2026")


def test_a_campaign_goes_on_past_a_bad_file(command, line):
    Path("site").mkdir()
    for number, name in enumerate(["=1+1.ohm", "north.ohm"]):
        line.save(f"site/{name}")
        rows = [f"{412000 + i},{5712000 + 5 * number},0" for i in range(16)]
        Path(f"site/{name}.electrodes.csv").write_text("\n".join(["x,y,z", *rows]))
    Path("site/broken.ohm").write_text("16\n0 0\n")
    words = ["campaign", "site", "--set", "Data/Coordinate system=EPSG:25833"]
    run = command(*words)
    assert run.returncode == 0, run.stderr
    with open("site-result/campaign.csv") as table:
        rows = list(csv.DictReader(table))
    verdicts = {row["file"]: row["verdict"] for row in rows}
    assert verdicts == {"'=1+1.ohm": "good", "broken.ohm": "failed", "north.ohm": "good"}
    assert "broken.ohm" in rows[1]["reasons"]
    assert Path("site-result/map.png").exists() and Path("site-result/map.gpkg").exists()
    assert command(*words).returncode == 2
    with pytest.warns(ohmlens.InputWarning, match="broken"):
        again = ohmlens.campaign("site", "site-result", resume=True, coordinate_system="EPSG:25833")
    assert again["chi2"][2] == float(rows[2]["chi2"])


SHALLOW = "x > 20 && x < 26 && z < -1.5 && z > -4"
DEEP = "x > 22 && x < 24 && z < -9 && z > -11"
PLAN = {"array": "dipole-dipole", "plan_electrodes": 24, "plan_spacing": 2, "noise": 0.03}


@pytest.mark.parametrize("seed", [1, 2])
def test_the_readings_demand_a_real_feature_and_no_other(command, seed):
    ground = {"layers": "100:5, 40", "bodies": SHALLOW + ": 25", "seed": seed}
    ohmlens.simulate(**PLAN, **ground).survey.save("line.ohm")
    assert command("invert", "line.ohm", "-o", "out").returncode == 0
    run = command("check", "out", "--region", SHALLOW, "-o", "both.png")
    assert "The readings object" in run.stdout, run.stderr
    assert not ohmlens.check("out", region="x > 6 && x < 12 && z < -1 && z > -3")["objects"]
    assert ohmlens.check("out", region="x > 6 && x < 12 && z < -1 && z > -3", resistivity=10)[
        "objects"
    ]


def test_layers_are_no_feature():
    plan = ohmlens.plan("wenner", electrodes=48, spacing=2)
    survey = ohmlens.simulate(plan, layers="22:3, 100", noise=0.02).survey
    assert not ohmlens.check(survey, region="x > 38 and x < 55 and z < -2 and z > -8")["objects"]


def test_a_plan_sees_a_shallow_target_and_misses_a_deep_one():
    for region, is_seen in ((SHALLOW, True), (DEEP, False)):
        answer = ohmlens.check(region=region, layers="100", bodies=region + ": 25", **PLAN)
        assert answer["objects"] == is_seen
