"""The page of `inspect` and `diagnose`, in a browser."""

import base64
import gc
import weakref
from dataclasses import replace

import pytest

from bjax.diagnosis.batch import Failure
from bjax.report.recordings_page import MOST_PLOTTED, RecordingsPage

selenium = pytest.importorskip("selenium.webdriver")
from selenium.webdriver.common.actions.action_builder import ActionBuilder  # noqa: E402
from selenium.webdriver.common.actions.pointer_input import PointerInput  # noqa: E402
from selenium.webdriver.support.ui import Select, WebDriverWait  # noqa: E402

MARKUP = "<b>x</b><!--<script></script><img src=x onerror=alert(1)>"
ENVELOPE = "#r1 [data-name=envelope]"
SHAFT_HZ, BPFI_HZ = 25.0, 25.0 * 5.415


def written(path, results):
    page = RecordingsPage()
    for result in results:
        page.add(result)
    page.write(path)
    return path


@pytest.fixture(scope="module")
def page(tmp_path_factory, results):
    normal, inner, run_up = results
    odd = replace(run_up, path=f"site/{MARKUP.replace('/', '')}", warnings=[MARKUP], unit=MARKUP)
    listed = [normal, inner, odd, Failure("site/empty.csv", f"it holds only {MARKUP}")]
    return written(tmp_path_factory.mktemp("page") / "page.html", listed)


def find(within, selector):
    return within.find_element("css selector", selector)


def column(browser, title):
    return browser.execute_script(
        """const table = document.querySelector(".listing table");
        const at = [...table.rows[0].cells].findIndex((cell) => cell.textContent === arguments[0]);
        return [...table.tBodies[0].rows].map((row) => row.cells[at]?.textContent);""",
        title,
    )


def click_heading(browser, title):
    browser.find_element("xpath", f"//th/button[text()='{title}']").click()


def x_range(figure):
    return figure.parent.execute_script("return arguments[0].plot.area.layout.xaxis.range", figure)


def screen_place(figure, x):
    """Of a value on the axis, going by the area that Plotly drew."""
    box = "return arguments[0].querySelector('.nsewdrag').getBoundingClientRect().toJSON()"
    area, (low, high) = figure.parent.execute_script(box, figure), x_range(figure)
    return area["x"] + area["width"] * (x - low) / (high - low), area["y"] + 0.7 * area["height"]


def middle(element):
    box = "return arguments[0].getBoundingClientRect().toJSON()"
    box = element.parent.execute_script(box, element)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(browser, start, end, kind="mouse"):
    actions = ActionBuilder(browser, mouse=PointerInput(kind, kind), duration=20)
    pointer = actions.pointer_action.move_to_location(*map(round, start)).pointer_down()
    pointer.move_to_location(round((start[0] + end[0]) / 2), round(end[1]))
    pointer.move_to_location(*map(round, end)).pointer_up()
    actions.perform()


def until(browser, condition):
    WebDriverWait(browser, 20, 0.05).until(lambda _: condition())


def test_zooming_reading_out_and_orders(open_page, drawn, page):
    browser = open_page(page)
    figure = drawn(ENVELOPE)
    first = x_range(figure)
    drag(browser, screen_place(figure, 100), screen_place(figure, 200))
    until(browser, lambda: x_range(figure) == pytest.approx([100, 200], abs=2))
    assert middle(find(figure, "button.harmonic"))[0] == pytest.approx(
        screen_place(figure, BPFI_HZ)[0], abs=12
    )

    find(browser, "#r1 [value=orders]").click()
    assert x_range(figure) == pytest.approx([100 / SHAFT_HZ, 200 / SHAFT_HZ], abs=0.1)
    actions = ActionBuilder(browser, duration=20)
    actions.pointer_action.move_to_location(*map(round, screen_place(figure, 5.415)))
    actions.perform()
    until(browser, lambda: "orders" in find(figure, ".hoverlayer").get_attribute("textContent"))
    read_out = find(figure, ".hovertext").get_attribute("textContent")
    assert float(read_out.split()[0]) == pytest.approx(5.415, abs=0.05)

    selenium.ActionChains(browser, duration=20).double_click().perform()
    until(browser, lambda: x_range(figure) == pytest.approx([0, first[1] / SHAFT_HZ], rel=0.01))


@pytest.mark.parametrize("kind", ["mouse", "touch"])
def test_dragging_the_cursors(open_page, drawn, page, kind):
    browser = open_page(page, phone=kind == "touch")
    figure = drawn(ENVELOPE)
    for name, hz in [("harmonic", 2 * BPFI_HZ), ("sideband", 2 * BPFI_HZ - SHAFT_HZ)]:
        start = middle(find(figure, f"button.{name}"))
        drag(browser, start, (screen_place(figure, hz)[0] + 2, start[1]), kind)
    words = find(figure, "output").text.split()
    assert float(words[2]) == pytest.approx(2 * BPFI_HZ, rel=0.01)
    assert float(words[words.index("±") + 1]) == pytest.approx(SHAFT_HZ, abs=0.7)
    second = figure.find_elements("css selector", "i.harmonic")[1]
    assert middle(second)[0] == pytest.approx(screen_place(figure, 2 * float(words[2]))[0], abs=1)

    find(figure, "button.harmonic").send_keys(selenium.Keys.ARROW_RIGHT)
    assert 0 < float(find(figure, "output").text.split()[2]) - float(words[2]) < 0.5


def test_fault_lines_and_bands(open_page, drawn, page, results):
    browser = open_page(page)
    figure = drawn(ENVELOPE)

    def names():
        return {name for name in ("BPFI", "BPFO") if name in find(figure, ".plot").text}

    assert names() == {"BPFI"}
    for fault in ("outer", "inner"):
        find(browser, f"#r1 [value={fault}]").click()
    assert names() == {"BPFO"}

    traces = results[1].traces
    Select(find(browser, "#r1 select")).select_by_index(len(traces.bands) - 1)
    top = browser.execute_script("return Math.max(...arguments[0].plot.area.data[0].y)", figure)
    assert top == pytest.approx(traces.envelopes[-1].top)
    assert f"{traces.bands[-1, 1]:.0f} Hz" in find(figure, "figcaption").text

    heat = drawn("#r1 [data-name=map]")
    selenium.ActionChains(browser, duration=20).move_to_element(heat).pause(0.2).click().perform()
    box = "return arguments[0].plot.area.layout.shapes[0]"
    until(browser, lambda: browser.execute_script(box, heat)["y1"] != traces.bands[-1, 1])
    assert 1500 < browser.execute_script(box, heat)["y0"] < 3000


@pytest.mark.parametrize("phone", [False, True])
def test_sorting_and_filtering(open_page, page, phone):
    browser = open_page(page, phone)
    worst_first = column(browser, "verdict")
    assert worst_first[2:] == ["normal", "error"]
    click_heading(browser, "kurtosis")
    *falling, empty = column(browser, "kurtosis")
    assert (sorted(falling, key=float, reverse=True), empty) == (falling, "")
    click_heading(browser, "kurtosis")
    assert column(browser, "kurtosis") == [*reversed(falling), ""]
    click_heading(browser, "kurtosis")
    assert column(browser, "verdict") == worst_first

    find(browser, "[type=search]").send_keys("HOLDS only")
    assert column(browser, "recording") == ["empty.csv"]
    Select(find(browser, ".listing select")).select_by_value("normal")
    assert column(browser, "recording") == []


def test_names_stay_text_and_everything_prints(open_page, page):
    browser = open_page(page)
    find(browser, "tr:has([href='#r2']) td:nth-child(2)").click()
    assert MARKUP in find(browser, ".notes").text
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    assert pdf.count(b"/Subtype /Image") >= 3  # the modulation maps
    assert browser.execute_script("return plots.map((plot) => plot.isDrawn)") == [True] * 16
    title = find(browser, "#r2 [data-name=envelope] .ytitle")
    assert title.get_attribute("textContent") == MARKUP
    assert not browser.find_elements("css selector", "img")


def test_ten_thousand_recordings(open_page, results, tmp_path):
    normal, inner, _ = results
    page, held = RecordingsPage(), weakref.WeakSet()
    for number in range(10_000):
        like = inner if number % 100 == 99 else normal
        traces = replace(like.traces)
        held.add(traces)
        page.add(replace(like, path=f"site/line {number % 7}/pump_{number}.wav", traces=traces))
    gc.collect()
    assert len(held) <= MOST_PLOTTED + 1
    page.write(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 10_000_000

    browser = open_page(tmp_path / "page.html")
    plotted = browser.find_elements("css selector", "section .facts h2 b")
    assert len(plotted) >= 15
    assert {plotted[0].text, plotted[-1].text} == {"inner"}
    assert f"the {len(plotted)} worst of 10,000" in find(browser, ".note").text
    assert "100 of 10,000" in find(browser, ".listing output").text
    find(browser, "[type=search]").send_keys("_9998")
    assert column(browser, "recording") == ["line 2/pump_9998.wav"]
