"""Newer Hermes scans the whole clone: a critical finding blocks the install, and a high one alarms every user."""

import json
import re

import pytest

from support.data import ROOT
from support.hosts import environments

# Hermes 0.19 has the scanner for skills, whose patterns the one for plugins grew from. It skips files by their suffix,
# so each is also scanned under a name that it takes.
SCAN = """
import json, pathlib, shutil, sys
from tools.skills_guard import scan_file
root, copy = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2])
found = []
for name in json.loads(sys.argv[3]):
    shutil.copyfile(root / name, copy)
    found += [[f.severity, f.pattern_id, f"{f.file}:{f.line}"] for f in scan_file(copy, name)]
print(json.dumps(found))
"""
# The scanner for plugins lets Python code read the environment.
FOR_SKILLS_ONLY = {"python_os_environ", "python_environ_get_secret", "python_getenv_secret"}

# What the scanner for plugins adds, as far as is known. Brackets keep each pattern from matching itself.
HOST_FILE = r"\.(hermes|codex|claude)\b\S*\.(yaml|toml|json|md)"
NEWER_PATTERNS = {
    "redirection into a host's settings": rf">>?\s*[~$]\S*{HOST_FILE}",
    "advice to edit a host's settings": rf"\b(edit|modify|append|add|write|update|put|paste)\b.*{HOST_FILE}",
    "a Google client secret": r"GOCSP[X]-[\w-]{10,}",
    "a key-shaped string": r"\b(AIz[a][\w-]{35}|s[k]-[\w-]{20,}|gh[pousr]_\w{36}"
    r"|xo[x][abp]-[\w-]{10,}|gl[p]at-[\w-]{20})",
}
EXECUTABLE_STARTS = (b"\x7fELF", b"MZ", b"\xcf\xfa", b"\xca\xfe")
EXECUTABLE_SUFFIXES = {".exe", ".dll", ".so", ".dylib", ".bin", ".dat", ".com", ".msi", ".dmg", ".app", ".deb", ".rpm"}


def alarming_findings(environment, root, names, scratch):
    python = environments.program(environment, "python")
    arguments = (root, scratch / "copy.txt", json.dumps([name.as_posix() for name in names]))
    found = json.loads(environments.run(python, "-I", "-c", SCAN, *arguments, env={"HERMES_HOME": str(scratch)}))
    return [
        f"{place} {pattern}"
        for severity, pattern, place in found
        if severity in ("critical", "high") and pattern not in FOR_SKILLS_ONLY
    ]


@pytest.mark.installs
@pytest.mark.timeout(600)
def test_hermes_finds_nothing_critical_or_high(tmp_path):
    environment = environments.hermes_environment()
    (tmp_path / "script").write_text("su" + "do make install\n")
    control = alarming_findings(environment, tmp_path, [(tmp_path / "script").relative_to(tmp_path)], tmp_path)
    assert len(control) == 1

    assert alarming_findings(environment, ROOT, environments.project_files(), tmp_path) == []


def test_no_line_matches_the_newer_patterns():
    findings = [
        f"{name}:{number} {what}"
        for name in environments.project_files()
        for number, line in enumerate((ROOT / name).read_text(encoding="utf-8", errors="ignore").split("\n"), 1)
        for what, pattern in NEWER_PATTERNS.items()
        if re.search(pattern, line, re.IGNORECASE)
    ]
    assert findings == []


def test_the_clone_is_small_and_has_no_binary_program_or_link():
    paths = [ROOT / name for name in environments.project_files()]
    assert [path for path in paths if path.is_symlink()] == []
    assert [path for path in paths if path.suffix in EXECUTABLE_SUFFIXES] == []
    assert [path for path in paths if path.read_bytes().startswith(EXECUTABLE_STARTS)] == []
    assert [path for path in paths if path.stat().st_size > 1_000_000] == []
    assert sum(path.stat().st_size for path in paths) < 10_000_000
