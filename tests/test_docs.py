"""The docs' examples run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.mark.usefixtures("cli")
def test_the_python_tour(capsys):
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert "longer than the usual" in capsys.readouterr().out
    assert Path("fleet.html").exists()
