import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import trodden

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "debug" / "trodden"
DATA = Path(os.environ.get("TRODDEN_SHARED", ROOT.parent / "shared")) / "data"

needs_real_data = pytest.mark.skipif(
    not DATA.is_dir() and "CI" not in os.environ, reason="there are no real recordings"
)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in a scratch folder, which is also the test's working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def fleet():
    return trodden.simulate(trips=400, objects=10, stands=3)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need Chromium, which scripts/test installs"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
