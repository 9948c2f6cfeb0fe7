"""Shell completion, set up with the manual's line."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support.data import ROOT

SCRIPT = """
{line}
complete_last() {{
    COMP_WORDS=(agentwebsearch "$@") COMP_CWORD=$# COMPREPLY=()
    _agentwebsearch_completion agentwebsearch
    echo "${{COMPREPLY[*]}}"
}}
complete_last re
complete_last search --fr
complete_last read --format l
complete_last search --engine bi
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs Bash 4.4 or later")
def test_bash_completes_commands_options_and_values(tmp_path):
    (tmp_path / "agentwebsearch").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m agentwebsearch "$@"\n')
    (tmp_path / "agentwebsearch").chmod(0o755)
    variables = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    (line,) = re.findall(r"`(eval .*bash_source.*)`", (ROOT / "docs" / "api.md").read_text("utf-8"))
    command = ["bash", "-c", SCRIPT.format(line=line)]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["read research", "--freshness", "links", "bing bing_news"], done.stderr
