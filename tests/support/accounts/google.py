"""The Gemini API, Antigravity's endpoints with Google's sign-in, and the redirect links that both give."""

import base64
import hashlib
import json
import re
import time
from datetime import datetime, timedelta

from support.accounts.service import ANSWER, SOURCES, Service, has_keys, home_environment, json_post
from support.web import Reply, json_reply, redirect

KEY = "gemini-fake"
CLIENT_ID, CLIENT_SECRET = "client-fake", "hush-fake"
ACCESS, REFRESH, CODE = "access-fake-0", "refresh-fake", "4/code-fake"
PROJECT = "project-1"
RETIRED = "Gemini 3.5 Flash is no longer available. Please switch to Gemini 3.7 Flash."
LINK = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/"

_SHORTEST_RANGE = timedelta(hours=25)
_CALLBACK = "https://antigravity.google/oauth-callback"
_SCOPES = ("cloud-platform", "userinfo.email", "userinfo.profile", "cclog", "experimentsandconfigs")


def grounding(**changes):
    """The metadata of `ANSWER`. Its offsets count bytes."""
    chunks = [{"web": {"uri": f"{LINK}{at}", "title": url.split("/")[2]}} for at, url in enumerate(SOURCES)]
    return {
        "webSearchQueries": ["cafe hours"],
        "searchEntryPoint": {"renderedContent": '<style>a{}</style><a class="chip" href="x">café &amp; tides</a>'},
        "groundingChunks": chunks,
        "groundingSupports": [
            {"segment": {"endIndex": 17, "text": "Café opens at 9."}, "groundingChunkIndices": [0]},
            {"segment": {"startIndex": 18, "endIndex": 41}, "groundingChunkIndices": [0, 1]},
        ],
        **changes,
    }


def generated(*parts, metadata=None, ending="STOP"):
    """A Gemini reply. A part is its text, or the whole of it."""
    content = {"role": "model", "parts": [{"text": part} if isinstance(part, str) else part for part in parts]}
    optional = {"finishReason": ending, "groundingMetadata": metadata}
    return {"candidates": [{"content": content, **{name: value for name, value in optional.items() if value}}]}


def stream(*events, tail=""):
    body = "".join(f"data: {json.dumps(event, ensure_ascii=False)}\r\n\r\n" for event in events)
    return Reply(body + tail, content_type="text/event-stream")


def error(status, message, *details):
    return json_reply({"error": {"code": status, "message": message, "status": "ERROR", "details": details}}, status)


def reason(name, **metadata):
    return {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": name, "metadata": metadata}


class Redirects(Service):
    """`targets` has where the link that ends in a name leads."""

    def __init__(self):
        super().__init__()
        self.targets = {str(at): url for at, url in enumerate(SOURCES)}

    @property
    def calls(self):
        """The visits that are not to a link."""
        return [visit for visit in self.visits if not _is_link(visit)]

    def check(self, visit):
        if not _is_link(visit):
            return self.check_call(visit)
        assert visit.method == "HEAD"
        assert not {"authorization", "x-goog-api-key", "cookie"} & {name.lower() for name in visit.headers}
        return None

    def answer(self, visit):
        if not _is_link(visit):
            return self.answer_call(visit)
        target = self.targets.get(visit.path.rpartition("/")[2])
        return redirect(target) if target else Reply(status=404)

    def check_call(self, visit):
        raise AssertionError("there are only links here")


class Gemini(Redirects):
    def __init__(self):
        super().__init__()
        self.environment = {"AGENTWEBSEARCH_GEMINI_URL": self.origin, "GEMINI_API_KEY": KEY}

    def check_call(self, visit):
        assert re.fullmatch(r"/v1beta/models/[\w.%-]+:generateContent", visit.target)
        _check_grounded_request(json_post(visit), optional=["generationConfig", "systemInstruction"])

    def answer_call(self, visit):
        if visit.headers["x-goog-api-key"] != KEY:
            return error(400, "API key not valid. Please pass a valid API key.", reason("API_KEY_INVALID"))
        return json_reply(generated(ANSWER, metadata=grounding()))


class Antigravity(Redirects):
    """With a login in `home`. `buckets` is the quota."""

    def __init__(self, home):
        super().__init__()
        self.environment = {
            **home_environment(home),
            "AGENTWEBSEARCH_AGY_OAUTH_URL": self.origin,
            "AGY_OAUTH_CLIENT_ID": CLIENT_ID,
            "AGY_OAUTH_CLIENT_SECRET": CLIENT_SECRET,
        }
        self.file = home / ".config" / "antigravity" / "tokens.json"
        self.buckets = [{"bucketId": "gemini-5h", "displayName": "Five hours", "remainingFraction": 0.5}]
        self.access_token = ACCESS
        self.issued = 0
        self._challenge = None
        self.store()

    def store(self, age=0, **changes):
        """Write the token file as the plugin before us did."""
        tokens = {"access_token": ACCESS, "refresh_token": REFRESH, "expires_in": 3599, "token_type": "Bearer"}
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_text(json.dumps({**tokens, "stored_at": time.time() - age, **changes}))

    @property
    def stored(self):
        return json.loads(self.file.read_text())

    @property
    def methods(self):
        return [re.split("[:/]", visit.path)[-1] for visit in self.calls]

    def consent(self, parameters):
        """Play the user's browser at the sign-in address. Returns the address where it ends."""
        fixed = {"response_type": "code", "access_type": "offline", "prompt": "consent", "redirect_uri": _CALLBACK}
        assert parameters.items() >= {**fixed, "client_id": CLIENT_ID, "code_challenge_method": "S256"}.items()
        scopes = {"openid", *(f"https://www.googleapis.com/auth/{scope}" for scope in _SCOPES)}
        assert set(parameters["scope"].split()) == scopes
        assert CLIENT_SECRET not in str(parameters)
        self._challenge = parameters["code_challenge"]
        return f"{_CALLBACK}?state={parameters['state']}&code={CODE.replace('/', '%2F')}&scope=openid"

    def check_call(self, visit):
        if visit.path == "/token":
            assert visit.method == "POST"
            grants = {
                "authorization_code": ["code", "code_verifier", "redirect_uri"],
                "refresh_token": ["refresh_token"],
            }
            has_keys(visit.form, ["client_id", "client_secret", "grant_type", *grants[visit.form["grant_type"]]])
            return
        body = json_post(visit)
        assert not any(secret in f"{visit.headers} {visit.body}" for secret in (REFRESH, CLIENT_SECRET))
        if visit.target == "/v1internal:loadCodeAssist":
            assert body == {"metadata": {"ideType": "ANTIGRAVITY"}}
        elif visit.target == "/v1internal:retrieveUserQuotaSummary":
            assert body == {"project": PROJECT}
        else:
            assert visit.target == "/v1internal:streamGenerateContent?alt=sse"
            has_keys(body, ["project", "model", "requestId", "userAgent", "requestType", "request"])
            assert (body["project"], body["requestType"]) == (PROJECT, "agent")
            assert body["userAgent"].startswith("agentwebsearch/")
            _check_grounded_request(body["request"], required=["generationConfig", "sessionId"])

    def answer_call(self, visit):
        if visit.path == "/token":
            return self._grant(visit.form)
        if visit.headers["Authorization"] != f"Bearer {self.access_token}":
            return error(401, "Request had invalid authentication credentials.")
        if "loadCodeAssist" in visit.path:
            return json_reply({"cloudaicompanionProject": PROJECT})
        if "Quota" in visit.path:
            return json_reply({"groups": [{"buckets": self.buckets}]})
        if visit.json["model"].startswith("gemini-3.5"):
            return stream({"response": generated(RETIRED)})
        pieces = [
            generated({"text": "Let me think.", "thought": True}, ending=None),
            generated(ANSWER[:7], ending=None),
            generated(ANSWER[7:], metadata=grounding()),
        ]
        return stream(*({"response": piece} for piece in pieces))

    def _grant(self, form):
        if (form["client_id"], form["client_secret"]) != (CLIENT_ID, CLIENT_SECRET):
            return json_reply({"error": "invalid_client", "error_description": "Unauthorized"}, 401)
        is_login = form["grant_type"] == "authorization_code"
        if not (self._proves_code(form) if is_login else form["refresh_token"] == REFRESH):
            return json_reply({"error": "invalid_grant"}, 400)
        self.issued += 1
        self.access_token = f"access-fake-{self.issued}"
        tokens = {"access_token": self.access_token, "expires_in": 3599, "token_type": "Bearer"}
        return json_reply({**tokens, "refresh_token": REFRESH} if is_login else tokens)

    def _proves_code(self, form):
        verifier = form["code_verifier"]
        proof = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
        return 43 <= len(verifier) <= 128 and (form["code"], proof, form["redirect_uri"]) == (
            CODE,
            self._challenge,
            _CALLBACK,
        )


def _is_link(visit):
    return visit.path.startswith("/grounding-api-redirect/")


def _check_grounded_request(body, required=(), optional=()):
    has_keys(body, ["contents", "tools", *required], optional)
    [content] = body["contents"]
    assert content["role"] == "user"
    assert all(part["text"].strip() for part in content["parts"])
    [tool] = body["tools"]
    has_keys(tool, ["googleSearch"])
    has_keys(tool["googleSearch"], [], ["timeRangeFilter"])
    if "timeRangeFilter" in tool["googleSearch"]:
        span = tool["googleSearch"]["timeRangeFilter"]
        assert datetime.fromisoformat(span["endTime"]) - datetime.fromisoformat(span["startTime"]) >= _SHORTEST_RANGE
