"""The work tree as a user would get it, and environments to install it in. Downloads are cached under .cache/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from support.data import ROOT

CACHE = ROOT / ".cache" / "hosts"
UV = Path(find_uv_bin())
UV_VARIABLES = {name: value for name, value in os.environ.items() if name.startswith("UV_")}
UV_VARIABLES["UV_CACHE_DIR"] = str(ROOT / ".cache" / "uv")  # scripts/test-versions uses it too.

HERMES = "hermes-agent==0.19.0"
HERMES_PYTHON = sys.executable if sys.version_info < (3, 14) else "3.13"


def run(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def uv(*words):
    return run(UV, *words, env={**os.environ, **UV_VARIABLES})


def git(repository, *words):
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.org", "-c", "commit.gpgsign=false"]
    return run("git", *identity, *words, cwd=repository)


def program(environment, name):
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def project_files():
    """What a commit of everything would hold, relative to the root."""
    listed = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    return [Path(name) for name in listed if name and os.path.lexists(ROOT / name) and not (ROOT / name).is_dir()]


def make_repository(folder):
    """A git repository of the work tree as it stands."""
    for name in project_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git(folder, "init", "--initial-branch=main")
    commit_all(folder)
    return folder


def commit_all(repository):
    git(repository, "add", "--all")
    git(repository, "commit", "--message=Snapshot")


def make_environment(folder, *requirements, python=sys.executable):
    uv("venv", "--clear", "--python", python, folder)
    uv("pip", "install", "--python", program(folder, "python"), *requirements)
    return folder


def built_once(folder, build):
    """The folder, after `build(folder)` has filled it. Parallel workers wait for the one that came first."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    stamp = folder.with_name(f"{folder.name}.complete")
    with FileLock(f"{folder}.lock"):
        if not (stamp.exists() and folder.exists()):
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            stamp.touch()
    return folder


def hermes_environment():
    """Stock Hermes, with none of our libraries. No test may change it, so it has the pip that Hermes would add."""
    return built_once(
        CACHE / f"{HERMES.replace('==', '-')}-{sys.implementation.cache_tag}",
        lambda folder: make_environment(folder, HERMES, "pip", python=HERMES_PYTHON),
    )


def installed_in(environment):
    return uv("pip", "freeze", "--python", program(environment, "python"))
