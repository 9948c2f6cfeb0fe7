"""The program that `worker.read_in_worker` starts. It imports nothing of this package until it is told the path.

In: a line of JSON with the function, its options, the library path and the size, then the document.
Out: lines of JSON, one for each part, then the end or a failure.
"""

import contextlib
import json
import os
import pkgutil
import sys
import threading
from pathlib import Path

MAX_MEMORY = 2**30


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    body = sys.stdin.buffer.read(request["size"])
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # What a library prints must not mix with the messages.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(**message: object) -> None:
        output.write(json.dumps(message).encode() + b"\n")
        output.flush()

    sys.path[:] = request["path"]
    _import_own_package()
    _limit_resources()
    from agentwebsearch.errors import Failure

    try:
        for part in pkgutil.resolve_name(request["function"])(body, **request["options"]):
            send(part=part)
    except Failure as failure:
        send(status=failure.status, detail=failure.detail)
    else:
        send(end=True)


def _import_own_package() -> None:
    """The parent may have found it by an import hook or in its working folder, and the path may hold another copy."""
    sys.path.insert(0, str(Path(__file__).parents[3]))
    pkgutil.resolve_name("agentwebsearch")

    del sys.path[0]


def _exit_with_parent() -> None:
    """The parent holds our input open, so it ends when the parent dies. Windows has no other sign of that."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, MAX_MEMORY)):
            with contextlib.suppress(ValueError, OSError):  # macOS refuses, and a lower limit may be in force.
                resource.setrlimit(limit, (value, value))


if __name__ == "__main__":
    main()
