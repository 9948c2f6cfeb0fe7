"""Takes the body of a response that Chromium has paused, within our limits."""

import asyncio
import base64
import dataclasses

from playwright.async_api import Error as PlaywrightError

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.exchange import SNIFF_BYTES, Ending, Response, SizeLimit
from agentwebsearch.fetching.body import CHUNK_BYTES, Body
from agentwebsearch.fetching.browser.world import Event, Send
from agentwebsearch.fetching.truncation import is_html, seems_truncated, stops_within_an_element

_RETURN_MARGIN_SECONDS = 0.5


async def with_body(paused: Event, response: Response, size_limit: SizeLimit, deadline: Deadline) -> Response:
    body = Body(response.headers, size_limit)
    try:
        async with asyncio.timeout(deadline.remaining - _RETURN_MARGIN_SECONDS):
            ending = await _download(paused["send"], paused["requestId"], body)
    except TimeoutError:
        ending = "out_of_time"
    except PlaywrightError:
        ending = "cut_off"
    response = body.added_to(response, ending)
    if ending == "complete" and _seems_cut_off(response, body.declared_size):
        return dataclasses.replace(response, ending="cut_off")
    return response


def is_page(response: Response) -> bool:
    """Whether Chromium would show it, and not save it or hand it to a viewer."""
    is_attachment = response.headers.get("content-disposition", "").lower().startswith("attachment")
    return is_html(response) and bool(response.body) and not is_attachment


async def _download(send: Send, request_id: str, body: Body) -> Ending:
    stream = (await send("Fetch.takeResponseBodyAsStream", requestId=request_id))["stream"]
    while True:
        # A read returns only once it is full, so small ones lose little of a body that stalls.
        piece = await send("IO.read", handle=stream, size=min(max(SNIFF_BYTES, len(body) // 2), CHUNK_BYTES))
        if not body.add(base64.b64decode(piece["data"]) if piece.get("base64Encoded") else piece["data"].encode()):
            return "over_limit"
        if piece["eof"]:
            return "complete"


def _seems_cut_off(response: Response, declared_size: int) -> bool:
    """Chromium ends a broken stream just like a whole one, so the length must tell, or else the markup."""
    if declared_size and not ("content-encoding" in response.headers and response.body):
        # What a server sends beyond a length that is too small is dropped without a word.
        return len(response.body) < declared_size or stops_within_an_element(response)
    return seems_truncated(response) if response.body else "transfer-encoding" in response.headers
