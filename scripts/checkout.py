"""The checkout's own environment, `.venv`, made on first use with nothing but the standard library."""

import argparse
import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
MAX_WORKERS = 12  # Each may run a Chromium.


def python_in(environment: Path) -> Path:
    return environment / "Scripts" / "python.exe" if os.name == "nt" else environment / "bin" / "python"


def prepared_python(*groups: str) -> Path:
    """The environment's Python, with the product and these dependency groups installed at their locked versions."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before pip can refuse)
        sys.exit(f"agentwebsearch needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    import tomllib

    python = python_in(ENVIRONMENT)
    project = (ROOT / "pyproject.toml").read_bytes()
    wanted = hashlib.sha256(project + LOCK.read_bytes() + os.fsencode(ROOT)).hexdigest()
    stamps = [ENVIRONMENT / f"installed-{name}-{wanted[:16]}" for name in ("product", *groups)]
    if python.exists() and all(stamp.exists() for stamp in stamps):
        return python

    print(f"Installing into {ENVIRONMENT}; this takes a minute, once.", file=sys.stderr)
    known_groups = tomllib.loads(project.decode())["dependency-groups"]
    extra = [requirement for group in groups for requirement in known_groups[group]]
    must_run(sys.executable, "-m", "venv", ENVIRONMENT)
    pip = ("-m", "pip", "install", "--quiet", "--no-cache-dir", "--disable-pip-version-check")
    must_run(python, *pip, "--constraint", LOCK.name, "--editable", ".[all]", *extra)
    for stamp in stamps:
        stamp.touch()
    return python


def run_tests(python: Path, markers: list[str], arguments: list[str]) -> NoReturn:
    """Hand over to pytest, in parallel, for the tests that match all the marker expressions and the user's `-m`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-m", action="append", default=[])
    chosen, arguments = parser.parse_known_args(arguments)
    expression = " and ".join(f"({part})" for part in (*markers, *chosen.m) if part)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Two workers for each core, because tests spend about half their time waiting on timers and child processes.
    workers = 0 if "--pdb" in arguments else min(2 * cores, MAX_WORKERS)
    os.chdir(ROOT)
    become(python, "-m", "pytest", "-n", str(workers), "--dist", "worksteal", "-m", expression, *arguments)


def must_run(*command: str | Path) -> None:
    """Run a step of the set-up. It prints to stderr, because stdout is for results."""
    if status := subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit(f"This step failed with status {status}: {' '.join(map(str, command))}")


def become(*command: str | Path) -> NoReturn:
    """Hand over to the command, so that signals and the exit status are its own."""
    if os.name == "nt":  # Its exec returns to the shell at once.
        sys.exit(subprocess.run(command).returncode)
    os.execv(command[0], command)
