"""docs/writing-tasks.md, run as a reader would: each `sh` block in turn, and a `text` block is part of its output."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "writing-tasks.md"


@pytest.mark.slow
def test_the_worked_example_does_what_the_page_says(tmp_path):
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    blocks = re.findall(r"^```(sh|text)\n(.*?)^```", PAGE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert {kind for kind, _ in blocks} == {"sh", "text"}
    output = ""
    for kind, body in blocks:
        if kind == "sh":
            ran = subprocess.run(["sh", "-ec", body], cwd=tmp_path, env=variables, capture_output=True, check=False)
            assert ran.returncode == 0, (body, ran.stdout, ran.stderr)
            output = " ".join(ran.stdout.decode().split())
        else:
            for line in body.splitlines():
                assert " ".join(line.split()) in output
