"""A scripted model behind the chat completions API, which records what its host showed it."""

import json

from support.web import Reply, Site


class ChatModel(Site):
    """Each step of `script` is a (tool, arguments) pair, or a function from the replies so far to one."""

    def __init__(self):
        super().__init__()
        self.script = []
        self.turns = []
        self["/v1/chat/completions"] = self._answer

    @property
    def tools(self):
        """The tools that were offered, by name."""
        return {tool["function"]["name"]: tool["function"] for tool in self.turns[0]["tools"]}

    @property
    def replies(self):
        """What the model received for each step."""
        return [message["content"] for message in self.turns[-1]["messages"] if message["role"] == "tool"]

    def _answer(self, visit):
        if visit.method != "POST":
            return Reply(status=404)
        self.turns.append(visit.json)
        number = len(self.replies)
        if number >= len(self.script):
            return _stream({"content": "Done."}, "stop")
        step = self.script[number]
        name, arguments = step(self.replies) if callable(step) else step
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        return _stream({"tool_calls": [call]}, "tool_calls")


def _stream(delta, finish_reason):
    choices = [
        {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None},
        {"index": 0, "delta": {}, "finish_reason": finish_reason},
    ]
    frame = {"id": "chat-1", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    events = [*(json.dumps({**frame, "choices": [choice]}) for choice in choices), "[DONE]"]
    return Reply("".join(f"data: {event}\n\n" for event in events), content_type="text/event-stream")
