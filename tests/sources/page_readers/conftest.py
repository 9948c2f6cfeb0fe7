import pytest

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.extracting.document import Style
from agentwebsearch.fetching.fetcher import Fetcher
from agentwebsearch.reading.page_cache import Download
from agentwebsearch.reading.page_readers import read_with_page_reader
from agentwebsearch.settings import Settings


@pytest.fixture
def settings(site):
    """Every endpoint is `site`, which no setting allows but these."""
    return Settings(urls=dict.fromkeys(["github", "github_raw", "stackexchange", "arxiv"], site.origin))


@pytest.fixture
def read(site, settings):
    fetcher = Fetcher(settings)
    yield lambda url, deadline=None, **style: read_with_page_reader(
        Download(url), Style(**style), fetcher, deadline or Deadline(100)
    )
    fetcher.close()
    for visit in site.visits:
        assert (visit.method, visit.headers["User-Agent"]) == ("GET", settings.api_user_agent)
        assert "Authorization" not in visit.headers
