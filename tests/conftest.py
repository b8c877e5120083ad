import subprocess
from pathlib import Path

import pytest

BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "trodden"


@pytest.fixture
def trodden(tmp_path, monkeypatch):
    """Runs the command line in a scratch folder, which is also the test's working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
