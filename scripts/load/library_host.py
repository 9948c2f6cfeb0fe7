"""A program that keeps one client. Each line of stdin is a list of calls, which it makes from several threads."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from agentwebsearch import Client


def main(threads: int) -> None:
    with Client() as client:

        def make(call: tuple[str, dict[str, Any]]) -> tuple[str, float]:
            began = time.monotonic()
            response = getattr(client, call[0])(**call[1])
            return json.dumps(response.to_dict()), time.monotonic() - began

        for line in sys.stdin:
            with ThreadPoolExecutor(threads) as pool:
                print(json.dumps(list(pool.map(make, json.loads(line)))), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
