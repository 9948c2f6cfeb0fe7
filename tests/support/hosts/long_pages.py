"""Long pages with numbered paragraphs, to show whether a host cut a reply. Hosts count bytes, so one is Chinese."""

import re

from support import pages
from support.hosts.replies import number_after

_CHINESE = "港口的潮水每天涨落两次，月亮和太阳排成一线的时候潮差最大，船长出海以前总要先查看当天的潮汐表。"
TEXTS = {
    "/english": [f"No. {number:03}: {text}" for number, text in enumerate(pages.paragraphs(150))],
    "/chinese": [f"No. {number:03}: {_CHINESE * 2}第{number}段完。" for number in range(300)],
}


def publish(site):
    site["/english"] = pages.article("Tides", TEXTS["/english"])
    site["/chinese"] = pages.article("潮汐", TEXTS["/chinese"]).replace('lang="en"', 'lang="zh"')


def reading_script(tool, site):
    """For a scripted model: each page's first part, and then the part that the reply points to."""

    def steps(url):
        yield tool, {"urls": [url]}
        yield lambda replies: (tool, {"urls": [url], "start": number_after("start", replies[-1])})

    return [step for path in TEXTS for step in steps(site.url(path))]


def assert_uncut(replies):
    """The replies to `reading_script` hold whole paragraphs from the first on, none missing and none twice."""
    assert len(replies) == 2 * len(TEXTS), replies
    for texts, first, second in zip(TEXTS.values(), replies[::2], replies[1::2], strict=True):
        for reply in (first, second):
            assert len(reply.encode()) > 8000, reply
            assert len(re.findall(r"^</?untrusted-web-\w+>$", reply, re.MULTILINE)) == 2, reply
            assert number_after("start", reply), reply
        received = re.findall(r"^No\. \d+: .*", f"{first}\n{second}", re.MULTILINE)
        assert len(received) > 40
        assert received == texts[: len(received)]
