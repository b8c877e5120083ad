"""Writes `trodden/_options.py` from the options' definitions in Rust. Run it after changing one of those."""

import subprocess
import sys
from pathlib import Path

from trodden import _native

TARGET = Path(__file__).parent / "trodden" / "_options.py"
HEAD = '''"""The keywords of each call, as `write_keywords.py` writes them. `--help` describes each."""

from typing import Literal, TypedDict

from ._values import Crs, Duration, Length, Moment, Names, Output, Path, Values, Zone


class _Threads(TypedDict, total=False):
    threads: int
'''


def source() -> str:
    groups: dict[str, dict[str, str]] = {}
    sets = []
    for name, options in _native.option_sets():
        for group, keyword, hint in options:
            groups.setdefault(group, {})[keyword] = hint
        is_command = any(keyword == "output" for _, keyword, _ in options)
        bases = [*dict.fromkeys(group for group, _, _ in options), *["Threads"] * is_command]
        sets.append(f"class {name}({', '.join(f'_{base}' for base in bases)}): ...\n")
    classes = [
        f"class _{group}(TypedDict, total=False):\n"
        + "".join(f"    {k}: {hint}\n" for k, hint in own.items())
        for group, own in groups.items()
    ]
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(TARGET)]
    return subprocess.check_output(formatter, input="\n".join([HEAD, *classes, *sets]), text=True)


if __name__ == "__main__":
    TARGET.write_text(source())
