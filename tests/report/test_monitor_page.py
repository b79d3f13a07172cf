from dataclasses import replace

import pytest

import bjax
from bjax.datasets.plant import POINTS, Machine
from bjax.report import monitor_page, page

NAME = "<b>pump</b> & %{x}"


@pytest.fixture(scope="module")
def history():
    failing = [Machine(NAME).record(d, p, severity=3 * (d > 3)) for d in range(6) for p in POINTS]
    bare = replace(Machine("fan").record(0), unit=None, speed_rpm=None, orders=None)
    return bjax.monitor(
        [*failing, bare, Machine("spare").record(0, stopped=True)],
        marks=[("all", "baseline", "2025-03-01")],
        limits=[("all", "velocity", 4.5)],
    )


@pytest.mark.parametrize("phone", [False, True])
def test_the_page_sorts_and_zooms_and_names_stay_text(history, tmp_path, open_page, drawn, phone):
    from selenium.webdriver import ActionChains

    monitor_page.write_monitor_page(tmp_path / "plant.html", history)
    browser = open_page(tmp_path / "plant.html", phone)
    assert browser.find_element("css selector", "tbody td").text == f"{NAME}/DE"
    browser.find_element("xpath", "//th/button[.='point']").click()
    cells = browser.find_elements("css selector", "tbody td:first-child")
    names = [cell.text for cell in cells]
    assert names in (sorted(names), sorted(names, reverse=True))
    assert drawn("#p0 figure:last-child").find_elements("css selector", ".hm image")
    if not phone:
        drawn("#p2 figure"), drawn("#p3 figure")
        area = drawn("#p0 figure").find_element("css selector", ".nsewdrag")
        span = "return document.querySelector('#p0 .plot').layout.xaxis.range"
        before = browser.execute_script(span)
        ActionChains(browser).drag_and_drop_by_offset(area, 120, 0).perform()
        assert browser.execute_script(span)[0] > before[0]


def test_the_page_keeps_to_its_size_by_plotting_only_the_worst(history, tmp_path, monkeypatch):
    path = tmp_path / "plant.html"
    monitor_page.write_monitor_page(path, history)
    size = path.stat().st_size
    assert size < page.MOST_BYTES
    monkeypatch.setattr(monitor_page, "MOST_BYTES", size - 1000)
    monitor_page.write_monitor_page(path, history)
    assert path.stat().st_size < size - 1000
    assert "worst of 4 points" in path.read_text()


def test_a_history_plots_shows_itself_and_makes_a_frame(history):
    figure = history.plot()
    assert {"baseline", "limit", "alarm", "now"} <= {trace.name for trace in figure.data}
    assert figure.data[-1].z.shape == (6, 320)
    assert "&lt;b&gt;pump" in history._repr_html_()
    assert history.to_frame().status.tolist() == [result.status for result in history]
