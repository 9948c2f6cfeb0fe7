"""Read a real Gitea on loopback: a thread, a source file, a README and a list of issues.

    python scripts/check_gitea.py [GITEA] [--show]

GITEA is the program, such as conda-forge's `gitea`. It needs git. It does not run as root, so root starts it as
`nobody`. All that it writes goes to a temporary folder. The exit status is 1 if a reply is wrong.
"""

import argparse
import base64
import contextlib
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

import agentwebsearch

SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""
CODE = "def moor(boat):\n    if boat.length > 12:\n        raise ValueError('too long')\n\n    return 7"
README = "# Tides\n\nReads the gauge at the north wall.\n\n## Install\n\n```sh\npip install tides\n```\n"
REPORT = f"The gauge reads two metres at low water, which cannot be right.\n\n```python\n{CODE}\n```"
COMMENTS = [
    ("keeper", "Which firmware is on it? The one from March swaps feet and metres."),
    ("pilot", "It is 2.4.1."),
    ("keeper", "Then set `units = metric` and restart it.\n\n- [x] north wall\n- [ ] south wall"),
    ("pilot", "Works, thanks!"),
]
TITLES = ["Gauge reads too high", *(f"Berth {number} is missing from the chart" for number in range(2, 24))]
EXPECTED = {
    "issues/1": [
        "two metres at low water",
        f"```python\n{CODE}\n```",
        "pilot",
        "keeper",
        "It is 2.4.1.",
        "Works, thanks!",
    ],
    "src/branch/main/moor.py": [f"\n{CODE}\n```"],
    "": ["Reads the gauge at the north wall.", "pip install tides"],
    "issues": TITLES[-20:],
}
UNWANTED = ["Copy Link", "CANNOT be undone", "It is 2.4.1.\n\nIt is 2.4.1.", "#### Python"]


@contextlib.contextmanager
def running(program, folder, password):
    """Gives the origin of a new Gitea that has the users `keeper` and `pilot`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "app.ini").write_text(SETTINGS.format(port=port))
    command = [program, "--work-path", folder, "--config", folder / "app.ini"]
    options = {"env": os.environ | {"HOME": str(folder)}, "stdout": subprocess.DEVNULL}
    if os.geteuid() == 0:
        options |= {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": [], "cwd": folder}
        for path in (folder, folder / "app.ini"):
            shutil.chown(path, "nobody")
    subprocess.run([*command, "migrate"], check=True, **options)
    for user in ("keeper", "pilot"):
        account = ["--username", user, "--password", password, "--email", f"{user}@example.org"]
        subprocess.run(
            [*command, "admin", "user", "create", *account, "--must-change-password=false"], check=True, **options
        )
    with subprocess.Popen([*command, "web"], **options) as server:
        try:
            for _ in range(300):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def fill(origin, password):
    session = requests.Session()
    session.trust_env = False

    def post(user, path, **body):
        session.post(f"{origin}/api/v1/{path}", json=body, auth=(user, password), timeout=30).raise_for_status()

    post("keeper", "user/repos", name="tides", default_branch="main")
    for name, text in {"README.md": README, "moor.py": f"{CODE}\n"}.items():
        post("keeper", f"repos/keeper/tides/contents/{name}", content=base64.b64encode(text.encode()).decode())
    for title in TITLES:
        post("pilot", "repos/keeper/tides/issues", title=title, body=REPORT)
    for user, text in COMMENTS:
        post(user, "repos/keeper/tides/issues/1/comments", body=text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gitea", nargs="?", default="gitea")
    parser.add_argument("--show", action="store_true", help="print the replies")
    options, password, failed = parser.parse_args(), secrets.token_urlsafe(), False
    with tempfile.TemporaryDirectory() as folder, running(options.gitea, Path(folder), password) as origin:
        fill(origin, password)
        with agentwebsearch.Client({"allow_hosts": origin.removeprefix("http://")}) as client:
            for path, parts in EXPECTED.items():
                page = client.read(f"{origin}/keeper/tides/{path}").pages[0]
                missing = [part for part in parts if part not in page.content]
                unwanted = [part for part in UNWANTED if part in page.content]
                failed |= page.status != "ok" or bool(missing or unwanted)
                print(f"/{path}: {page.status}, {page.backend}, missing: {missing}, unwanted: {unwanted}")
                if options.show:
                    print(page.title, page.detail, page.next_url, page.content, sep="\n", end="\n\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
