import pytest

from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.extracting.formats import worker


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Gives the parts of a function that yields its input and then runs a line of code."""

    def parts(then):
        source = "import os\nfrom agentwebsearch.errors import Failure\ndef read(body, times):\n"
        (tmp_path / "invented_format.py").write_text(f"{source}    yield body.decode() * times\n    {then}\n")
        monkeypatch.syspath_prepend(tmp_path)
        return worker.read_in_worker("invented_format:read", b"ab", Deadline(100), noun="chart", times=2)

    return parts


def test_parts_come_in_order_whatever_a_library_prints(run):
    assert list(run("print('noise', flush=True); yield {'n': 2}")) == ["abab", {"n": 2}]


@pytest.mark.parametrize(
    ("then", "status", "words"),
    [
        ("raise Failure('unsupported_type', 'It is locked.')", "unsupported_type", "It is locked."),
        ("os._exit(9)", "unavailable", "The chart reader crashed"),
        ("raise ValueError", "unavailable", "The chart reader crashed"),
        ("yield 'x' * 2**21", "too_large", "over 1 MiB"),
    ],
)
def test_a_failure_follows_the_parts_that_came(run, monkeypatch, then, status, words):
    monkeypatch.setattr(worker, "MAX_OUTPUT_BYTES", 2**20)
    parts = run(then)
    assert next(parts) == "abab"
    with pytest.raises(Failure) as raised:
        next(parts)
    assert raised.value.status == status
    assert words in raised.value.detail
