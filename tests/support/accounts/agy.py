"""The Antigravity CLI, as a real program on PATH, and the redirect links that its model may write."""

import json
import os
import shlex
import sys
from pathlib import Path

from support.accounts.google import Redirects
from support.accounts.service import ANSWER, PAGE, SOURCES, home_environment

PROGRAM = Path(__file__).with_name("agy_program.py")


def step(tool, state="DONE", **info):
    update = {"step_index": 2, "state": state, "step_type": "tool", "tool_name": tool}
    return {"event": "step_update", "step_update": {**update, "tool_info": {"name": tool, **info}}}


def result(response="", **fields):
    usage = {"input_tokens": 9, "output_tokens": 4, "total_tokens": 13}
    return {"event": "result", "result": {"status": "SUCCESS", "response": response, "usage": usage, **fields}}


def searched(response):
    return [step("search_web", "ACTIVE"), step("search_web", parameters={"query": "tides"}), result(response)]


def retold(response):
    return [step("read_url_content"), result(response)]


class Agy(Redirects):
    """`play` sets what every run does from then on; `runs` has what each was given."""

    def __init__(self, home):
        super().__init__()
        self._records = home / "agy-stand-in"
        self._records.mkdir()
        self.folder = home / ".local" / "bin"
        self.folder.mkdir(parents=True)
        command = [sys.executable, "-I", "-S", str(PROGRAM), str(self._records)]
        if sys.platform == "win32":
            (self.folder / "agy.cmd").write_text("@" + " ".join(f'"{word}"' for word in command) + " %*\n")
        else:
            (self.folder / "agy").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (self.folder / "agy").chmod(0o755)
        self.environment = {
            **home_environment(home),
            "PATH": os.pathsep.join([str(self.folder), os.environ.get("PATH", "")]),
            "AGENTWEBSEARCH_AGY_URL": self.origin,
        }
        self.play()

    def play(self, events=None, *, init=(), stderr="", status=0, hang=False, version="1.5.4"):
        """`events` are objects or raw lines. `init` changes that event; None leaves it out. `hang` starts a child."""
        usual = {
            "search_web": searched(f"ANSWER: {ANSWER}\nSOURCES:\n" + "\n".join(SOURCES)),
            "read_url_content": retold(PAGE),
        }
        script = {
            "events": usual if events is None else dict.fromkeys(usual, events),
            "init": None if init is None else dict(init),
            "stderr": stderr,
            "status": status,
            "hang": hang,
            "version": version,
        }
        (self._records / "script").write_text(json.dumps(script))

    @property
    def runs(self):
        """Each has `arguments`, `folder`, `environment`, `tool`, `instructions`, `prompt` and `pids`."""
        return [json.loads(path.read_text()) for path in sorted(self._records.glob("*.run"))]

    def __exit__(self, *exception):
        self.breaches.extend(path.read_text() for path in self._records.glob("*.breach"))
        super().__exit__(*exception)
