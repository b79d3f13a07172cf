"""The pages as a browser sees them."""

import os
import re
import shutil
import subprocess

import pytest

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def rendered(tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("needs Chromium")

    def render(page):
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-component-update"]
        flags += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        command = [browser, *flags, "--dump-dom", page.as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=90).stdout
        assert not re.search(r"<(img|script|link|iframe)\b|url\(|href=\"[^#]", dom)
        return dom

    return render


def test_the_page_of_recordings(bjax_command, model_path, survey, tmp_path, rendered):
    shutil.copy(survey.parent / "inner/4.npy", tmp_path / f"{MARKUP}.npy")
    inputs = [tmp_path / f"{MARKUP}.npy", survey.parent / "normal/0.npy"]
    known = ["--fs", 12_000, "--rpm", 1200, "--bearing", "6205"]
    bjax_command("diagnose", model_path, *inputs, *known, "--report", tmp_path / "page.html")
    dom = rendered(tmp_path / "page.html")
    assert "&lt;img src=x" in dom
    assert dom.count("<section") == 2
    assert dom.count("<svg") == 6


def test_the_page_of_a_run(bjax_command, survey, quick, tmp_path, rendered):
    manifest = survey.with_name("hostile.csv")
    manifest.write_text(survey.read_text().replace(",inner,", f",{MARKUP},"))
    bjax_command("run-wdbm", manifest, "--out", tmp_path / "run", "--folds", 1, *quick["wdbm"])
    dom = rendered(tmp_path / "run/report.html")
    for text in ("&lt;img src=x", "cannot show", "Confusion", "1200rpm", "random forest"):
        assert text in dom
