"""Rewrites the README's links into the repository as full addresses, since PyPI shows it without the other files."""

import argparse
import re
from pathlib import Path

README = Path(__file__).resolve().parents[1] / "README.md"
_BEFORE_RELATIVE_TARGET = re.compile(r"(?<=\]\()(?![#/]|\w+:)")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("base", help="the address of the folder that holds the README")
base = parser.parse_args().base.rstrip("/")
README.write_text(_BEFORE_RELATIVE_TARGET.sub(lambda _: f"{base}/", README.read_text("utf-8")), "utf-8", newline="\n")
