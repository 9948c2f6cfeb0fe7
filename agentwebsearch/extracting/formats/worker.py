"""Reading a document in a child process, for libraries that cannot be interrupted, may crash or are not thread-safe."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.core.secrets import without_secrets
from agentwebsearch.errors import Failure

PROGRAM = Path(__file__).with_name("worker_program.py")
MAX_OUTPUT_BYTES = 64 * 2**20


def read_in_worker(function: str, body: bytes, deadline: Deadline, *, noun: str, **options: object) -> Iterator[Any]:
    """What the generator `function(body, **options)` yields in a child process, each part as soon as it is ready.

    `function` is written `module:name`. Its options and parts travel as JSON. `noun` names the document in messages.
    After the parts that came, this raises the function's own `Failure`, `timeout` at the deadline, `too_large` past
    `MAX_OUTPUT_BYTES`, or `unavailable` if the child crashed or ran out of memory. Closing it kills the child.
    """
    from agentwebsearch.core.process import Child

    doing = f"reading the {noun}"
    deadline.check(doing)
    # A host may have put our libraries on its path at run time, so the child is given that path and finds none itself.
    path = [str(entry) for entry in sys.path if entry]
    request = {"function": function, "options": options, "size": len(body), "path": path}
    command = [sys.executable, "-P", "-S", str(PROGRAM)]
    # numpy's BLAS reserves memory for a thread on each core, which counts against the child's limit.
    environment = {**without_secrets(os.environ), "OPENBLAS_NUM_THREADS": "1"}
    failure = Failure("unavailable", f"The {noun} reader crashed or ran out of memory; look for another copy.")
    try:
        with Child(command, deadline, environment=environment, max_output_bytes=MAX_OUTPUT_BYTES) as child:
            child.feed(f"{json.dumps(request)}\n".encode() + body, keep_open=True)
            for line in child.lines():
                match _message(line):
                    case {"part": part}:
                        yield part
                    case {"end": True}:
                        return
                    case {"status": status, "detail": detail}:
                        failure = Failure(status, detail)
                        break
                    case _:
                        break
    except Failure as stopped:
        if stopped.status == "unrecognized":
            failure = Failure("too_large", f"The {noun} has over {MAX_OUTPUT_BYTES // 2**20} MiB of text.")
        elif stopped.status != "timeout":
            failure = Failure("unavailable", stopped.detail)
    deadline.check(doing)
    raise failure


def _message(line: str) -> object:
    """The decoded line; None for what a crash left half written."""
    try:
        return json.loads(line)
    except ValueError:
        return None
