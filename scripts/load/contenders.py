"""Runs in one contender's own environment: reads pages the fastest way that it offers, and prints what that took.

Arguments: the contender's name, then a JSON list of rounds, each a list of URLs to read at once.
"""

import asyncio
import contextlib
import functools
import json
import shutil
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

Read = Callable[[list[str]], Awaitable[list[str]]]


async def ours() -> AsyncIterator[Read]:
    import agentwebsearch

    async def read(urls: list[str]) -> list[str]:
        return [page.content for page in client.read(urls).pages]

    with agentwebsearch.Client({"allow_hosts": "127.0.0.0/8"}) as client:
        yield read


async def trafilatura() -> AsyncIterator[Read]:
    from trafilatura import extract, fetch_url
    from trafilatura.settings import use_config

    config = use_config()
    config.set("DEFAULT", "SSRF_PROTECTION", "off")  # Its setting for private hosts, such as the benchmark's.

    def one(url: str) -> str:
        page = fetch_url(url, config=config)
        return extract(page, url=url, output_format="markdown", include_links=True, with_metadata=True) or ""

    async def read(urls: list[str]) -> list[str]:
        with ThreadPoolExecutor(len(urls)) as pool:
            return list(pool.map(one, urls))

    yield read


async def mcp_server_fetch() -> AsyncIterator[Read]:
    from mcp_server_fetch.server import fetch_url

    async def read(urls: list[str]) -> list[str]:
        fetches = [fetch_url(url, "benchmark", allow_private_ips=True) for url in urls]
        outcomes = await asyncio.gather(*fetches, return_exceptions=True)  # Its reader fails on some pages.
        return ["" if isinstance(outcome, BaseException) else outcome[0] for outcome in outcomes]

    yield read


async def crawl4ai() -> AsyncIterator[Read]:
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig, SemaphoreDispatcher
    from playwright.async_api import BrowserType

    if chromium := shutil.which("chromium"):  # It has no option for the browser's path, and both should use one.
        BrowserType.launch = functools.partialmethod(BrowserType.launch, executable_path=chromium)
    config = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False)

    async def read(urls: list[str]) -> list[str]:
        # Its default dispatcher pauses between pages of a host; this one does not.
        results = await crawler.arun_many(urls, config=config, dispatcher=SemaphoreDispatcher(semaphore_count=10))
        return [str(result.markdown or "") for result in results]

    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        yield read


CONTENDERS = {
    "agentwebsearch": ours,
    "trafilatura": trafilatura,
    "mcp-server-fetch": mcp_server_fetch,
    "crawl4ai": crawl4ai,
}


async def main(name: str, rounds: list[list[str]]) -> None:
    outcomes = []
    with contextlib.redirect_stdout(sys.stderr):
        async with contextlib.asynccontextmanager(CONTENDERS[name])() as read:
            for urls in rounds:
                began = time.time()
                contents = await read(urls)
                outcomes.append({"began": began, "ended": time.time(), "chars": [len(text) for text in contents]})
    print(json.dumps(outcomes))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], json.loads(sys.argv[2])))
