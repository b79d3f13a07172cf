"""Headless Chromium, for the pages' benchmark and tests."""

import os
import shutil

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


def start_chromium(profile):
    """Selenium's driver with a new profile in that folder, or None if there is no browser."""
    from selenium import webdriver

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (program and driver):
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = program
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))
