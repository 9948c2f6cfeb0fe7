"""What the scripted models share, whichever API they speak."""

import json

from support.web import Reply, Site

LAST_WORDS = "Done."


class ScriptedModel(Site):
    """Each step of `script` is a (tool, arguments) pair, or a function from the replies so far to one.

    `turns` holds each request that offered tools. Any other, such as one for a title, gets plain text.
    """

    path: str

    def __init__(self):
        super().__init__()
        self.script = []
        self.turns = []
        self[self.path] = self._answer

    @property
    def replies(self):
        """What the model received for each step."""
        raise NotImplementedError

    def say(self, request, text):
        raise NotImplementedError

    def call(self, request, call_id, name, arguments):
        raise NotImplementedError

    def _answer(self, visit):
        if visit.method != "POST":
            return Reply(status=404)
        request = visit.json
        if not request.get("tools"):
            return self.say(request, LAST_WORDS)
        self.turns.append(request)
        number = len(self.replies)
        if number >= len(self.script):
            return self.say(request, LAST_WORDS)
        step = self.script[number]
        name, arguments = step(self.replies) if callable(step) else step
        return self.call(request, f"call_{number}", name, json.dumps(arguments))


def text_in(content):
    """Each API takes a tool's result as a string or as a list of parts."""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def typed_events(*events):
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Reply("".join(lines), content_type="text/event-stream")
