"""The MCP server over Streamable HTTP. All clients share one `ToolServer`, and so its cool-downs and limits."""

import asyncio
import contextlib
import socket
from concurrent import futures
from http import HTTPStatus
from typing import NoReturn

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from agentwebsearch.core.deadline import Cancellation, spawn
from agentwebsearch.interfaces.mcp_access import Access, Refusal
from agentwebsearch.interfaces.mcp_server import CANCELLATION, ToolServer, leave

PATH = "/mcp"
MAX_REQUEST_BYTES = 4 * 2**20

# Not every client starts a new session when its own has expired, and people leave a host open overnight.
_SESSION_IDLE_SECONDS = 24 * 3600
_LAST_REPLIES_SECONDS = 2.0
_POLL_SECONDS = 0.5  # On Windows, Ctrl-C does not interrupt a wait.


class Endpoint:
    """An ASGI application that hands the requests that `access` allows to the SDK."""

    def __init__(self, tools: ToolServer, access: Access) -> None:
        self._access = access
        self._unanswered: set[futures.Future[None]] = set()
        # The SDK's own checks are not used: 2.0.0 makes them after it has opened a session, and matches by prefix.
        self._sessions = StreamableHTTPSessionManager(
            tools.protocol, session_idle_timeout=_SESSION_IDLE_SECONDS, max_request_body_size=MAX_REQUEST_BYTES
        )

    async def run(self, listener: socket.socket) -> None:
        # No access log: an address can hold a token that a client put in the wrong place.
        config = uvicorn.Config(self, lifespan="off", ws="none", log_config=None, access_log=False)
        async with self._sessions.run():
            await uvicorn.Server(config).serve([listener])

    def await_replies(self) -> None:
        futures.wait(self._unanswered.copy(), _LAST_REPLIES_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(scope):
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status == HTTPStatus.UNAUTHORIZED else None
            await PlainTextResponse(refusal.reason, refusal.status, challenge)(scope, receive, send)
            return
        answered: futures.Future[None] = futures.Future()
        if scope["method"] == "POST":  # A GET is a stream that never ends.
            self._unanswered.add(answered)
        # No stream can be resumed, so a call whose request has ended has nobody to answer.
        scope[CANCELLATION] = cancel = Cancellation()
        try:
            await self._sessions.handle_request(scope, receive, send)
        finally:
            cancel.cancel()
            answered.set_result(None)
            self._unanswered.discard(answered)

    def _refusal(self, scope: Scope) -> Refusal | None:
        if refusal := self._access.refusal(Headers(scope=scope)):
            return refusal
        if scope["path"].rstrip("/") != PATH:
            return Refusal(HTTPStatus.NOT_FOUND, f"This server speaks MCP's Streamable HTTP, at {PATH}.")
        return None


def listen(access: Access, port: int) -> socket.socket:
    return socket.create_server((access.host, port), family=socket.AF_INET6 if ":" in access.host else socket.AF_INET)


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{PATH}"


def serve(listener: socket.socket, access: Access) -> NoReturn:
    """Until the main thread is interrupted. Calls under way are then answered, so that no client waits for ever."""
    tools = ToolServer()
    endpoint = Endpoint(tools, access)
    # On the main thread, uvicorn would take the signals and wait for every client to leave.
    running = spawn(asyncio.run, endpoint.run(listener))
    with contextlib.suppress(KeyboardInterrupt, SystemExit):
        while not futures.wait([running], _POLL_SECONDS).done:
            pass
        running.result()
    leave(tools.close, endpoint.await_replies)
