"""Codex's search endpoint, and a login in `home`."""

import base64
import json
import time
import uuid

from support.accounts.service import PAGE, PAGE_TITLE, SOURCES, Service, has_keys, json_post
from support.web import json_reply

ACCOUNT = "acct-1"
REFRESH = "rt-fake"
REFERENCE = "\ue200cite\ue202turn0view0\ue201"


def jwt(seconds_left=3600, **claims):
    payload = json.dumps({"exp": int(time.time()) + seconds_left, **claims}).encode()
    return f"head.{base64.urlsafe_b64encode(payload).decode().rstrip('=')}.mark"


def output(text, **fields):
    return json_reply({"encrypted_output": "opaque", "output": text, **fields})


def failed_page(reason):
    return output(f"Internal Error ()\n{REFERENCE} [wordlim: 200] Total lines: 1\nL0: {reason}", results=[{}])


class Codex(Service):
    """`pages` has a URL's lines. A window has `window` of them, and begins `overlap` before the one asked for."""

    def __init__(self, home):
        super().__init__()
        self.file = home / ".codex" / "auth.json"
        self.environment = {"AGENTWEBSEARCH_CODEX_URL": self.origin, "CODEX_HOME": str(self.file.parent)}
        self.results = [
            {"type": "text_result", "url": url, "title": "Tides", "snippet": "Two a day."} for url in SOURCES
        ]
        self.pages = {}
        self.window, self.overlap = 200, 15
        self.label = "L{}:"
        self.header = ""
        self.sign_in(jwt())

    def sign_in(self, token):
        """As the Codex CLI would. Only this token is accepted from now on."""
        self.token = token
        tokens = {"id_token": "id", "access_token": token, "refresh_token": REFRESH, "account_id": ACCOUNT}
        self.store({"auth_mode": "chatgpt", "OPENAI_API_KEY": None, "tokens": tokens})

    def store(self, content):
        """Put JSON or bytes into the login file; None removes it."""
        self.file.parent.mkdir(exist_ok=True)
        if content is None:
            self.file.unlink()
        else:
            self.file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        self._as_left = self._folder()

    def _folder(self):
        return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.file.parent.iterdir()}

    def __exit__(self, *exception):
        super().__exit__(*exception)
        assert self._folder() == self._as_left, "Codex's folder was written to"

    def check(self, visit):
        assert REFRESH not in f"{visit.target} {visit.headers} {visit.body}", "the refresh token was sent"
        assert visit.target == "/backend-api/codex/alpha/search"
        assert "codex" not in visit.headers.get("originator", "")
        body = json_post(visit)
        has_keys(body, ["id", "model", "commands"], ["settings", "max_output_tokens"])
        uuid.UUID(body["id"])
        assert body["model"].strip()
        options = ["allowed_callers", "external_web_access", "search_context_size", "filters", "user_location"]
        has_keys(body["settings"], [], options)
        has_keys(body["settings"].get("filters", {}), [], ["allowed_domains", "blocked_domains"])
        assert body["settings"].get("user_location", {"type": "approximate"})["type"] == "approximate"
        commands = dict(body["commands"])
        assert commands.pop("response_length", "long") in ("short", "medium", "long")
        [(name, [action])] = commands.items()
        has_keys(action, *{"search_query": (["q"], ["recency", "domains"]), "open": (["ref_id"], ["lineno"])}[name])
        assert all(isinstance(action.get(number, 0), int) for number in ("recency", "lineno"))

    def answer(self, visit):
        if visit.headers["Authorization"] != f"Bearer {self.token}":
            return json_reply({"error": {"message": "Token expired", "type": "auth", "code": "token_expired"}}, 401)
        if visit.headers.get("ChatGPT-Account-ID", ACCOUNT) != ACCOUNT:
            return json_reply({"detail": "Unknown account"}, 403)
        commands = visit.json["commands"]
        if "open" in commands:
            return self._window(commands["open"][0])
        return output("text for a model" if self.results else "Empty search results", results=self.results)

    def _window(self, action):
        url = action["ref_id"]
        lines = self.pages.get(url, PAGE.split("\n"))
        first = max(0, action.get("lineno", 0) - self.overlap)
        text = (
            f"{PAGE_TITLE} ({url})\n{REFERENCE} [wordlim: 200] Crawled: today; Content type: text/html; "
            f"Source: open({json.dumps(action)}); {self.header}Total lines: {len(lines)}"
        )
        for number, line in list(enumerate(lines))[first : first + self.window]:
            follows_link = text.endswith(("】", "\ue201"))
            text += f"{' ' if follows_link else chr(10)}{self.label.format(number)} {line}"
        return output(text, results=[{"type": "text_result", "ref_id": "turn0view0", "url": url}])
