"""A scripted model behind the chat completions API, which records what its host showed it."""

import json

from support.hosts.scripted_model import ScriptedModel, text_in
from support.web import Reply, json_reply

_FRAME = {"id": "chat-1", "created": 0, "model": "scripted"}
_USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


class ChatModel(ScriptedModel):
    path = "/v1/chat/completions"

    @property
    def tools(self):
        """The tools that were offered, by name."""
        return {tool["function"]["name"]: tool["function"] for tool in self.turns[0]["tools"]}

    @property
    def replies(self):
        return [text_in(message["content"]) for message in self.turns[-1]["messages"] if message["role"] == "tool"]

    def say(self, request, text):
        return _completion(request, {"content": text}, "stop")

    def call(self, request, call_id, name, arguments):
        call = {"index": 0, "id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
        return _completion(request, {"tool_calls": [call]}, "tool_calls")


def _completion(request, fields, finish_reason):
    message = {"role": "assistant", **fields}
    if not request.get("stream"):
        choice = {"index": 0, "message": {"content": None, **message}, "finish_reason": finish_reason}
        return json_reply({**_FRAME, "object": "chat.completion", "choices": [choice], "usage": _USAGE})
    choices = [
        {"index": 0, "delta": message, "finish_reason": None},
        {"index": 0, "delta": {}, "finish_reason": finish_reason},
    ]
    chunks = (json.dumps({**_FRAME, "object": "chat.completion.chunk", "choices": [choice]}) for choice in choices)
    return Reply("".join(f"data: {event}\n\n" for event in [*chunks, "[DONE]"]), content_type="text/event-stream")
