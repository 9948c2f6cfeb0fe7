"""A scripted model behind OpenAI's Responses API. A tool's name is written `namespace.name`, if it has one."""

from support.hosts.scripted_model import ScriptedModel, text_in, typed_events
from support.web import json_reply


class ResponsesModel(ScriptedModel):
    path = "/v1/responses"

    @property
    def replies(self):
        items = self.turns[-1]["input"]
        return [text_in(item["output"]) for item in items if item.get("type", "").endswith("_call_output")]

    def say(self, request, text):
        return _response(
            request, {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        )

    def call(self, request, call_id, name, arguments):
        namespace, _, name = name.rpartition(".")
        item = {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}
        return _response(request, item | ({"namespace": namespace} if namespace else {}))


def _response(request, item):
    if not request.get("stream"):
        return json_reply({"id": "response-1", "object": "response", "status": "completed", "output": [item]})
    return typed_events(
        {"type": "response.created", "response": {"id": "response-1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "response-1"}},
    )
