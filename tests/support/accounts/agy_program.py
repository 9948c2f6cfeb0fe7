"""What runs as `agy` in tests. It insists on the recipe of least privilege, then plays the script in its records."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
import traceback
from pathlib import Path

RESTRICTIONS = {
    "mainAgent": "true",
    "subagent": "false",
    "excludeDefaultComponents": "true",
    "inheritCustomizations": "false",
    "commandExecutionPolicy": '"off"',
    "mcpServers": "[]",
}
LINGER_SECONDS = 100


def checked_options(arguments):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("--agent", "--add-dir", "--print-timeout"):
        parser.add_argument(name, required=True)
    for name in ("--input-format", "--output-format"):
        parser.add_argument(name, required=True, choices=["stream-json"])
    for name in ("--sandbox", "--disable-slash-commands"):
        parser.add_argument(name, required=True, action="store_true")
    parser.add_argument("--model")
    options = parser.parse_args(arguments)
    assert re.fullmatch(r"[1-9]\d*s", options.print_timeout)
    assert Path(options.add_dir).samefile(Path.cwd())
    return options


def checked_agent(name):
    """Its one tool, and its instructions."""
    file = Path(".agents", "agents", name, "agent.md")
    assert [path for path in Path().rglob("*") if path.is_file()] == [file], "the folder is not empty"
    _, front, instructions = file.read_text(encoding="utf-8").split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in front.splitlines())
    assert fields.items() >= {**RESTRICTIONS, "name": name}.items(), fields
    assert fields["description"]
    assert fields["tools"] in ("[search_web]", "[read_url_content]")
    return fields["tools"].strip("[]"), instructions


def checked_prompt():
    lines = sys.stdin.buffer.read().splitlines()
    if not lines:
        return None
    [message] = map(json.loads, lines)
    assert message["event"] == "user"
    return message["message"]["content"]


def emit(event):
    print(event if isinstance(event, str) else json.dumps(event), flush=True)


def main(records, arguments):
    script = json.loads((records / "script").read_text())
    if arguments == ["--version"]:
        emit(script["version"])
        return 0
    options = checked_options(arguments)
    tool, instructions = checked_agent(options.agent)
    prompt = None
    if script["init"] is not None:
        usual = {"tools": ["search_web", "run_command"], "permission_mode": "request-review", "agent": options.agent}
        emit({"event": "init", "conversation_id": "c1", "init": {"cwd": options.add_dir, **usual, **script["init"]}})
        prompt = checked_prompt()
    pids = [os.getpid()]
    if script["hang"]:
        pids.append(subprocess.Popen([sys.executable, "-S", "-c", f"import time; time.sleep({LINGER_SECONDS})"]).pid)
    given = {"arguments": arguments, "folder": options.add_dir, "environment": dict(os.environ), "tool": tool}
    draft = records / f"{time.time_ns()}-{os.getpid()}"
    draft.write_text(json.dumps({**given, "instructions": instructions, "prompt": prompt, "pids": pids}))
    draft.rename(draft.with_suffix(".run"))
    print(script["stderr"], file=sys.stderr, flush=True)
    for event in script["events"][tool]:
        emit(event)
    if script["hang"]:
        time.sleep(LINGER_SECONDS)
    return script["status"]


if __name__ == "__main__":
    try:
        status = main(Path(sys.argv[1]), sys.argv[2:])
    except BrokenPipeError:
        status = 1
    except (Exception, SystemExit):
        Path(sys.argv[1], f"{os.getpid()}.breach").write_text(f"{sys.argv[2:]}\n{traceback.format_exc()}")
        status = 1
    sys.exit(status)
