"""The search vendors as a customer meets them. The three with a free tier also answer without a key."""

from support import vendors
from support.accounts.service import SOURCES, Service
from support.engine_pages import Row


class _Vendor(Service):
    """`rows` is the whole ranking. `keys` has the key of each request, or None."""

    has_free_tier = True

    def __init__(self):
        super().__init__()
        self.key = f"{self.name}-fake"
        self.environment = {f"AGENTWEBSEARCH_{self.name.upper()}_URL": self.origin, self.variable: self.key}
        self.rows = [Row(url, "Tides", "Two a day.") for url in SOURCES]

    @property
    def keys(self):
        return [self._key_of(visit) for visit in self.visits]

    @property
    def queries(self):
        return [self.check(visit) for visit in self.visits]

    def answer(self, visit):
        if self._key_of(visit) == self.key or (self.has_free_tier and self._key_of(visit) is None):
            return self.results(visit)
        return self.bad_key()

    def bad_key(self):
        return vendors.refusal(401)

    def _key_of(self, visit):
        value = visit.headers[self.header]
        return value and (value.partition("Bearer ")[2] if self.header == "Authorization" else value)


class Keenable(_Vendor):
    name, variable, header = "keenable", "KEENABLE_API_KEY", "X-API-Key"
    check = staticmethod(vendors.keenable_words)

    def results(self, visit):
        return vendors.keenable(self.rows[: visit.json.get("max_results", 10)])


class Parallel(_Vendor):
    name, variable, header = "parallel", "PARALLEL_API_KEY", "Authorization"
    check = staticmethod(vendors.parallel_words)

    def results(self, visit):
        return vendors.parallel(self.rows[:10])


class Exa(_Vendor):
    name, variable, header = "exa", "EXA_API_KEY", "x-api-key"
    check = staticmethod(vendors.exa_words)

    def results(self, visit):
        if visit.path == "/search":
            return vendors.exa_api(self.rows[: visit.json.get("numResults", 10)])
        return vendors.exa(self.rows[: visit.json["params"]["arguments"].get("numResults", 10)])


class Tavily(_Vendor):
    name, variable, header = "tavily", "TAVILY_API_KEY", "Authorization"
    check = staticmethod(vendors.tavily_words)
    has_free_tier = False

    def results(self, visit):
        return vendors.tavily(self.rows[: visit.json.get("max_results", 5)])


class BraveApi(_Vendor):
    name, variable, header = "brave_api", "BRAVE_API_KEY", "X-Subscription-Token"
    check = staticmethod(vendors.brave_words)
    has_free_tier = False

    def results(self, visit):
        count = int(visit.query.get("count", 20))
        first = count * int(visit.query.get("offset", 0))
        return vendors.brave(self.rows[first : first + count], more=first + count < len(self.rows))

    def bad_key(self):
        return vendors.refusal(422, code="SUBSCRIPTION_TOKEN_INVALID")
