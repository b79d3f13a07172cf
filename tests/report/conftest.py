"""A few results, and headless Chromium to read their pages in."""

from dataclasses import replace

import pytest

import bjax
from bench.browser import start_chromium

LAPTOP, PHONE = (1366, 768), (390, 844)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    pytest.importorskip("selenium")
    with start_chromium(tmp_path_factory.mktemp("profile")) or pytest.skip("no Chromium") as chrome:
        yield chrome


@pytest.fixture
def open_page(browser):
    """Opens a file on a laptop or a phone, and returns the browser. The test fails if a script
    does, if the page asks for anything outside itself, or if it is wider than the screen."""

    def open_(path, phone=False):
        width, height = PHONE if phone else LAPTOP
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
        browser.get(path.as_uri())
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        return browser

    yield open_
    assert browser.get_log("browser") == []


@pytest.fixture
def drawn(browser):
    """Scrolls to the figure that a CSS selector finds, and returns it once it is drawn."""
    from selenium.webdriver.support.ui import WebDriverWait

    def scroll_to(selector):
        figure = browser.find_element("css selector", selector)
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", figure)
        is_drawn = "return arguments[0].plot.isDrawn"
        WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(is_drawn, figure))
        return figure

    return scroll_to


@pytest.fixture(scope="session")
def results():
    """Of a sound bearing, an inner fault at 1500 rpm, and an outer fault in a run-up."""
    cases = [("normal", 1500), ("inner", 1500), ("outer", (1300, 1700))]
    recordings = (bjax.simulate(fault, speed_rpm=rpm, seconds=3) for fault, rpm in cases)
    return [bjax.inspect(replace(r, path=f"site/{r.label}.wav")) for r in recordings]
