"""The interactive report, in Chromium."""

import re
import shutil
from pathlib import Path

import numpy as np
import ohmlens
import pytest
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.ui import WebDriverWait


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def open(self, file):
        download = {"behavior": "allow", "downloadPath": str(Path.cwd())}
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", download)
        self.driver.get(Path(file).resolve().as_uri())

    def __getitem__(self, name):
        return self.driver.find_element("id", name)

    def until(self, condition):
        return WebDriverWait(self.driver, 20, 0.05).until(lambda _: condition())

    def mouse(self, plot, *places, is_pressed=False):
        """Moves it through places in the plot's own coordinates."""
        pixels = self.run(
            """const [plot, places] = arguments;
            plot.scrollIntoView({block: "center"});
            const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
            return places.map(([x, y]) => [box.left + xaxis._offset + xaxis.l2p(x),
                                           box.top + yaxis._offset + yaxis.l2p(y)]);""",
            self[plot],
            places,
        )
        actions = ActionBuilder(self.driver, duration=60)
        pointer = actions.pointer_action
        for number, (x, y) in enumerate(pixels):
            pointer.move_to_location(round(x), round(y)).pause(0.1)
            if is_pressed and number == 0:
                pointer.pointer_down()
        if is_pressed:
            pointer.pointer_up()
        actions.perform()

    def hovered(self, plot, place):
        text = "return arguments[0].querySelector('.hovertext text')?.dataset.unformatted"

        def pointed():  # Plotly drops a move that follows another too soon
            self.mouse(plot, (place[0] + 0.01, place[1]), place)
            return self.run(text, self[plot])

        self.run("Plotly.Fx.unhover(arguments[0])", self[plot])
        return self.until(pointed)

    def show_readings(self):
        self.run("arguments[0].scrollIntoView()", self["readings-part"])
        self.until(lambda: self["count"].text)

    def type(self, name, text):
        self[name].clear()
        self[name].send_keys(text)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--window-size=1300,1000",
    ):
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # the page must work offline
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []


def test_hovering_gives_the_value_and_its_range(page, result):
    result.save("out")
    page.open("out/report.html")
    hole = ohmlens.extract("out", borehole=7.5)
    for z in (-0.8, -3):
        text = page.hovered("model-plot", (7.5, z))
        shown = [float(x) for x in re.match(r"<b>(.*) Ω m</b><br>(.*?) to (.*?)<", text).groups()]
        row = hole[np.abs(hole["z"] - z).argmin()]
        assert shown == pytest.approx([row["resistivity"], row["lower"], row["upper"]], rel=0.1)


def test_the_range_recolours_the_model_and_keeps_the_zoom(page, result):
    ohmlens.plot(result, "view.html")
    page.open("view.html")
    state = """const plot = arguments[0];
        return [plot.querySelector('.hm image').getAttribute('href'), plot._fullLayout.xaxis.range,
                [...plot.querySelectorAll('.cbaxis text')].map((tick) => tick.textContent)];"""
    page.mouse("model-plot", (4, -0.5), (7, -2), (10, -3), is_pressed=True)
    picture, zoomed, _ = page.run(state, page["model-plot"])
    assert zoomed[1] - zoomed[0] < 12
    page.type("model-low", "1")
    page.type("model-high", "10000")
    after = page.run(state, page["model-plot"])
    assert after[0] != picture
    assert after[1] == pytest.approx(zoomed)
    assert after[2] == ["1", "10", "100", "1000", "10000"]


def test_picked_readings_are_left_out_of_the_next_inversion(page, command, line):
    line.save("line.ohm")
    assert command("plot", "line.ohm", "-o", "view.html").returncode == 0
    page.open("view.html")
    page.show_readings()
    assert not page["model-plot"].is_displayed()
    x, y = np.array(
        page.run("const {x, y} = arguments[0].data[0]; return [x, y]", page["readings-plot"])
    )
    in_box = (x > 3.2) & (x < 6.2) & (y < 0.55)
    on_electrode = (line.abmn == 13).any(axis=1)
    wanted = np.zeros(len(x), bool)

    def picked(more):
        wanted[more] = True
        page.until(lambda: page["count"].text.startswith(f"{wanted.sum()} of"))

    page.mouse("readings-plot", (x[30] + 0.1, y[30]))
    page.mouse("readings-plot", (x[30], y[30]), is_pressed=True)
    picked(30)
    page.mouse("readings-plot", (3.2, 0.55), (5, 0.4), (6.2, 0.35), is_pressed=True)
    picked(in_box)
    page.mouse("electrodes-plot", (13, 0), is_pressed=True)
    picked(on_electrode)
    page["save"].click()
    page.until(Path("exclude.csv").exists)

    assert command("invert", "line.ohm", "--exclude", "exclude.csv", "-o", "out").returncode == 0
    assert in_box.sum() > 1
    assert (ohmlens.load("out").used == ~wanted).all()
    ohmlens.plot("out", "again.html")
    for file in ("out/report.html", "again.html"):
        page.open(file)
        page.show_readings()
        picked([])


def test_dates_and_slices_are_stepped_through_and_names_stay_text(page, line):
    names = ["a.ohm", "<img src=x onerror=alert(1)>.ohm"]
    line.save(names[0])
    line.with_values(resistance=2 * line.resistance).save(names[1])
    ohmlens.invert(names[1], reference=names[0], directory="series")
    page.open("series/report.html")
    assert page["step-name"].text == names[1]
    page["field"].send_keys("Change")
    ratio = re.search(r"([\d.]+) times", page.hovered("model-plot", (7, -1)))
    assert float(ratio[1]) == pytest.approx(2, rel=0.03)
    page["step"].send_keys(webdriver.Keys.LEFT)
    assert page["step-name"].text == names[0]
    assert "1 times" in page.hovered("model-plot", (7, -1))

    plan = ohmlens.plan("dipole-dipole", electrodes=8, lines=3)
    ohmlens.plot(ohmlens.simulate(plan, layers="100:1, 20"), "volume.html")
    page.open("volume.html")
    for view, value in ((0, 100), (6, 20)):
        page["view"].send_keys(webdriver.Keys.HOME, *[webdriver.Keys.DOWN] * view)
        assert page.hovered("model-plot", (3, 1)).startswith(f"<b>{value} Ω m")
