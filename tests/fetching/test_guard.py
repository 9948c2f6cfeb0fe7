"""The guard as a pure function, and the dialer with a stub resolver and connector. Nothing here is dialled."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from ada_url import URL
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch import Settings, SettingsError
from agentwebsearch.core.deadline import Deadline
from agentwebsearch.errors import Failure
from agentwebsearch.fetching.dialer import Dialer
from agentwebsearch.fetching.guard import Guard, Target, is_public

PUBLIC = "93.184.215.14"


def admits(guard, url, resolved=None):
    target = Target.of(URL(url))
    try:
        if resolved:
            guard.check_address(target, ip_address(resolved))
        else:
            guard.check_unresolved(target)
    except Failure as failure:
        assert failure.status == "refused"  # noqa: PT017
        return False
    return True


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "255.255.255.255", "192.0.0.8", "198.18.0.1", "168.63.129.16"),
        *("2130706433", "0x7f.1", "0177.0.0.1", "127.1", "①②⑦.0.0.1", "127.0.0.1."),  # As browsers read them.
        *("[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[ff0e::1]", "[fec0::1]", "[2001::1]"),
        *("[::ffff:127.0.0.1]", "[::127.0.0.1]", "[64:ff9b::7f00:1]", "[64:ff9b:1::1]", "[2002:7f00:1::]"),
        *("localhost", "LOCALHOST.", "a.localhost", "printer.local", "db.internal", "intranet"),
        "public.example@127.0.0.1",
        "127.0.0.1\\@public.example",
    ],
)
def test_private_hosts_are_refused(host):
    assert not admits(Guard(), f"http://{host}/")


@pytest.mark.parametrize("host", [PUBLIC, "[2606:4700::1111]", f"[64:ff9b::{PUBLIC}]", "example.org"])
def test_public_hosts_are_admitted(host):
    assert admits(Guard(), f"http://{host}/")


@given(st.ip_addresses(v=4))
def test_an_ipv6_wrapping_changes_nothing(address: IPv4Address):
    number = int(address)
    wrapped = [0xFFFF << 32 | number, 0x64FF9B << 96 | number, 0x2002 << 112 | number << 80]
    assert {is_public(IPv6Address(form)) for form in wrapped} == {is_public(address)}


@given(st.sampled_from(["10.0.0.0/8", "127.0.0.0/8", "fc00::/7"]).flatmap(lambda net: st.ip_addresses(network=net)))
def test_no_name_may_lead_into_a_private_range(address):
    assert not admits(Guard(allow_fake_ip=True), "https://example.org/", str(address))


@pytest.mark.parametrize(
    ("entry", "url", "resolved", "expected"),
    [
        ("wiki.lan", "http://wiki.lan:81/", "10.0.0.5", True),
        ("wiki.lan", "http://other.lan/", "10.0.0.5", False),
        ("wiki.lan:80", "http://wiki.lan/", "10.0.0.5", True),
        ("wiki.lan:80", "http://wiki.lan:81/", "10.0.0.5", False),
        ("http://wiki.lan:81/page", "http://wiki.lan:81/", "10.0.0.5", True),
        ("*.corp.example", "http://a.corp.example/", "10.0.0.5", True),
        ("*.corp.example", "http://acorp.example/", "10.0.0.5", False),
        ("10.0.0.0/24", "http://wiki.lan/", "10.0.0.5", True),
        ("10.0.0.0/24", "http://10.0.1.5/", None, False),
        ("[::1]:81", "http://[::1]:81/", None, True),
        ("::1", "http://[::1]:81/", None, True),
        ("*", "http://10.0.0.5/", None, True),
        ("*", "http://169.254.169.254/", None, False),
    ],
)
def test_allow_hosts(entry, url, resolved, expected):
    assert admits(Guard([entry]), url, resolved) is expected


def test_a_mistyped_range_is_an_error():
    with pytest.raises(SettingsError, match=r"10\.0\.0\.0/99"):
        Guard(["10.0.0.0/99"])


class Stubs:
    def __init__(self, *answers, **settings):
        remaining, self.dialled = list(answers), []
        self.dialer = Dialer(
            Settings(**settings), resolve=lambda host: list(map(ip_address, remaining.pop(0))), connect=self.connect
        )

    def connect(self, address, port, timeout):
        self.dialled.append(str(address))
        return socket.socket()

    def dial(self, url):
        self.dialer.dial(Target.of(URL(url)), Deadline(30)).close()


def test_only_the_checked_address_is_dialled_when_the_answer_changes():
    stubs = Stubs([PUBLIC], ["127.0.0.1"])
    stubs.dial("http://example.org/")
    with pytest.raises(Failure, match="not a public address"):
        stubs.dial("http://example.org/")
    assert stubs.dialled == [PUBLIC]


def test_the_private_half_of_a_mixed_answer_is_never_dialled():
    stubs = Stubs(["10.0.0.5", PUBLIC])
    stubs.dial("http://example.org/")
    assert stubs.dialled == [PUBLIC]


def test_a_fake_ip_refusal_names_its_setting():
    with pytest.raises(Failure, match="AGENTWEBSEARCH_ALLOW_FAKE_IP"):
        Stubs(["198.18.0.7"]).dial("http://example.org/")


def test_the_fake_ip_setting_admits_names_alone():
    stubs = Stubs(["198.18.0.7"], ["10.0.0.5"], allow_fake_ip=True)
    stubs.dial("http://example.org/")
    for url in ("http://198.18.0.7/", "http://example.org/"):
        with pytest.raises(Failure, match="not a public address"):
            stubs.dial(url)
    assert stubs.dialled == ["198.18.0.7"]


def test_a_look_up_that_hangs_ends_at_the_deadline():
    with Deadline(100) as hanging:
        dialer = Dialer(Settings(), resolve=lambda host: hanging.sleep(100) or [])
        with pytest.raises(Failure, match="Time ran out"):
            dialer.dial(Target("http", "example.org", 80), Deadline(0.1))
