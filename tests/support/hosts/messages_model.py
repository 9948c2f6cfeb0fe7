"""A scripted model behind Anthropic's Messages API."""

from support.hosts.scripted_model import ScriptedModel, text_in, typed_events

_USAGE = {"input_tokens": 1, "output_tokens": 1}


class MessagesModel(ScriptedModel):
    path = "/v1/messages"

    @property
    def replies(self):
        contents = [message["content"] for message in self.turns[-1]["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [text_in(block["content"]) for block in blocks if block["type"] == "tool_result"]

    def say(self, request, text):
        return _message(request, {"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn")

    def call(self, request, call_id, name, arguments):
        block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        return _message(request, block, {"type": "input_json_delta", "partial_json": arguments}, "tool_use")


def _message(request, block, delta, stop_reason):
    message = {"id": f"msg_{len(request['messages'])}", "type": "message", "role": "assistant", "content": []}
    return typed_events(
        {"type": "message_start", "message": {**message, "model": request["model"], "usage": _USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": _USAGE},
        {"type": "message_stop"},
    )
