"""What the stand-ins share."""

from collections import deque

from support.web import Reply, Site

SOURCES = ("https://example.org/tides", "https://example.net/moon")
ANSWER = "Café opens at 9. Tides turn twice a day."
PAGE_TITLE = "Tide tables"
PAGE_TEXT = "The tide turns twice a day, and the harbour desk posts the times each morning."
PAGE = f"# {PAGE_TITLE}\n\n{PAGE_TEXT}"


class Service(Site):
    """A subclass has `check(visit)`, which asserts the contract, and `answer(visit)`."""

    def __init__(self):
        super().__init__()
        self.breaches = []
        self._scripted = deque()
        self["*"] = self._serve

    def then(self, *answers, at=""):
        """Answer the next requests whose path holds `at` so: with a `Reply`, or a function of the `Visit`."""
        self._scripted.extend((at, answer) for answer in answers)

    def _serve(self, visit):
        try:
            agent = visit.headers["User-Agent"]
            assert agent.startswith("agentwebsearch/"), f"it calls itself {agent}"
            self.check(visit)
        except Exception as breach:
            self.breaches.append(f"{visit.method} {visit.path}: {breach!r}")
            return Reply("The request breaks the contract.", 400)
        for entry in list(self._scripted):
            at, answer = entry
            if at in visit.path:
                self._scripted.remove(entry)
                return answer(visit) if callable(answer) else answer
        return self.answer(visit)

    def __exit__(self, *exception):
        super().__exit__(*exception)
        assert not self.breaches, self.breaches


def json_post(visit):
    assert visit.method == "POST", visit.method
    assert visit.headers["Content-Type"] == "application/json", visit.headers["Content-Type"]
    return visit.json


def has_keys(value, required, optional=()):
    assert set(required) <= value.keys() <= {*required, *optional}, f"its fields are {sorted(value)}"


def home_environment(home):
    return {"HOME": str(home), "USERPROFILE": str(home)}
