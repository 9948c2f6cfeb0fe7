"""Reading a tool's reply as a model would."""

import re

_FENCED = re.compile(r"<(untrusted-web-[0-9a-f]{12})>\n(.*?)\n</\1>", re.DOTALL)
_QUOTED = re.compile(r"<(untrusted-web-[0-9a-f]{12})>.*?</\1>")


def fenced(reply):
    return [text for _, text in _FENCED.findall(reply)]


def unfenced(reply):
    return _QUOTED.sub("", _FENCED.sub("", reply))


def result_urls(reply):
    return re.findall(r"^\d+\. .*\n(http\S+)$", fenced(reply)[0], re.MULTILINE)


def content(block):
    """A page's own text, which follows its title and the like after an empty line."""
    return f"\n{block}".partition("\n\n")[2]


def number_after(name, reply):
    """The `start` or `offset` that the reply gives for going on, or None."""
    match = re.search(rf"\b{name}=(\d+)", unfenced(reply))
    return int(match[1]) if match else None


def comparable(reply):
    """Without what differs from call to call and from host to host."""
    return re.sub(r"(?<=untrusted-web)-[0-9a-f]{12}", "", reply).replace("agent_web_", "web_")
