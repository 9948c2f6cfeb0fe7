"""Where Hermes enters: it loads this whole repository as a plugin, under a name of its own and outside `sys.path`."""

import importlib
import importlib.util
import sys
from pathlib import Path


def register(ctx: object) -> None:
    # Nothing of ours is imported at the top, because pytest imports this file too, and not as a package.
    if "agentwebsearch" not in sys.modules:
        _load_library()
    importlib.import_module(".hermes_plugin", __name__).register(ctx)


def _load_library() -> None:
    """By its place. With the repository on `sys.path`, its other folders could shadow modules of Hermes."""
    entry = Path(__file__).parent / "agentwebsearch" / "__init__.py"
    spec = importlib.util.spec_from_file_location("agentwebsearch", entry)
    if spec is None or spec.loader is None:
        raise ImportError(f"{entry} cannot be loaded; install the plugin again.")
    sys.modules[spec.name] = library = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(library)
