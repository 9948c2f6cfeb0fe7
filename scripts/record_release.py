"""Records what a release offers, with samples of its stored files, in tests/release/VERSION. Run it once per release.

    .venv/bin/python scripts/record_release.py [CHECKOUT]

From then on, tests/release fails when any of it is removed or changed. All traffic stays on loopback.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def record(checkout: Path, home: Path) -> None:
    # Before any import, so that this process and its children run that checkout's code with nobody's settings.
    sys.path[:0] = [str(checkout), str(ROOT / "tests")]
    for name in list(os.environ):
        if (
            name.upper().startswith(("AGENTWEBSEARCH_", "KAGI_", "GEMINI_", "CODEX_", "AGY_"))
            or "PROXY" in name.upper()
        ):
            del os.environ[name]
    (home / "empty.toml").touch()
    os.environ.update(PYTHONPATH=str(checkout), AGENTWEBSEARCH_CONFIG=str(home / "empty.toml"))

    import agentwebsearch
    from support.release import RELEASES, library, stored_files, surface

    folder = RELEASES / agentwebsearch.__version__
    if folder.exists():
        sys.exit(f"{folder} exists, and the record of a release never changes; raise the version first.")
    names = library.public_names()
    described = {part: surface.describe(part, checkout, home, names) for part in surface.PARTS}
    folder.mkdir()
    (folder / "surface.json").write_text(json.dumps(described, indent=1) + "\n", "utf-8")
    stored_files.write_samples(folder, home)
    print(f"Recorded {folder}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", nargs="?", type=Path, default=ROOT, help="the release's source; this by default")
    with tempfile.TemporaryDirectory() as scratch:
        record(parser.parse_args().checkout.resolve(), Path(scratch))
