"""Real builds of web apps from npm, installed on first use, and a route that serves their files."""

import hashlib
import mimetypes
import shutil

import pytest

from support.data import REQUIRED, ROOT
from support.hosts.environments import built_once, run
from support.web import Reply

# These ship bundles, so their dependencies are not needed.
BUNDLES = ("swagger-ui-dist@5.36.0", "redoc@2.5.4", "docsify@5.1.0", "@shoelace-style/shoelace@2.20.1")
VITEPRESS = "vitepress@1.6.4"
TYPES = {".js": "text/javascript", ".md": "text/markdown; charset=utf-8"}

needs_npm = pytest.mark.skipif(not shutil.which("npm") and not REQUIRED, reason="real web apps need npm")


def bundle(name):
    """The folder of one of `BUNDLES`, unpacked."""
    package = next(package for package in BUNDLES if package.startswith(f"{name}@"))

    def unpack(folder):
        archive = run(shutil.which("npm"), "pack", "--silent", "--ignore-scripts", package, cwd=folder).split()[-1]
        shutil.unpack_archive(folder / archive, folder, filter="data")

    return built_once(ROOT / ".cache" / package.lstrip("@").replace("/", "-"), unpack) / "package"


def vitepress_site(pages):
    """The folder of a site that is built from these Markdown files, by name."""

    def install(folder):
        run(
            shutil.which("npm"), "install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", VITEPRESS
        )

    tools = built_once(ROOT / ".cache" / VITEPRESS, install)

    def build(folder):
        for name, text in pages.items():
            (folder / name).write_text(text, encoding="utf-8")
        run(shutil.which("node"), tools / "node_modules/vitepress/bin/vitepress.js", "build", folder, cwd=tools)

    return built_once(tools / hashlib.sha256(repr(pages).encode()).hexdigest()[:12], build) / ".vitepress" / "dist"


def files_in(folder):
    """A route for `*`."""

    def answer(visit):
        path = folder / (visit.path.lstrip("/") or "index.html")
        if not path.is_file():
            return Reply("Not found", 404)
        return Reply(path.read_bytes(), content_type=TYPES.get(path.suffix) or mimetypes.guess_type(path)[0])

    return answer
