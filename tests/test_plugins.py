"""Page readers and formats from other packages. Engines are in searching/test_registry.py."""

import re
import sys
import types

import pytest

from agentwebsearch import extract, plugins, registry
from agentwebsearch.plugins import Block, Content, DocumentFormat, Extracted, Failure, PageReader, from_markdown
from support.pages import article
from support.web import Reply

BINARY = b"\x00\x01TIDE" + bytes(range(32)) * 200


class Binary(DocumentFormat):
    media_type = "application/x-tide"

    def matches(self, sample):
        return sample.head.startswith(b"\x00\x01TIDE")

    def read(self, response, style, deadline):
        return from_markdown(f"# Tides\n\n**{len(response.body)}** bytes", None, style, deadline)


class Locked(Binary):
    def read(self, response, style, deadline):
        raise Failure("unsupported_type", "It is locked.")


class Faulty(Binary):
    def matches(self, sample):
        raise RuntimeError


class Manifest(Binary):
    def matches(self, sample):
        return '"tides"' in sample.text


class FaultyReader(PageReader):
    pattern = re.compile(".*")

    def read(self, page, access, style, deadline):
        raise RuntimeError


@pytest.fixture
def install(tmp_path, monkeypatch, request):
    module = types.ModuleType(f"outside_{abs(hash(request.node.nodeid))}")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def install(group, **classes):
        vars(module).update(classes)
        (folder := tmp_path / "outside-1.dist-info").mkdir()
        lines = [f"[{group}]", *(f"{name} = {module.__name__}:{name}" for name in classes)]
        (folder / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.syspath_prepend(tmp_path)

    return install


@pytest.mark.parametrize(
    ("group", "base", "table"),
    [
        (registry.FORMATS_GROUP, DocumentFormat, registry.FORMATS),
        (registry.PAGE_READERS_GROUP, PageReader, registry.PAGE_READERS),
    ],
)
def test_every_built_in_loads(group, base, table):
    assert list(registry.load_all(group, base)) == list(table)


def test_the_module_exports_all_that_it_imports():
    assert sorted(plugins.__all__) == sorted(name for name in vars(plugins) if not name.startswith("_"))


def test_a_binary_format_is_downloaded_whole_and_read_in_the_callers_style(install, client, site):
    install(registry.FORMATS_GROUP, tide=Binary)
    site["/"] = Reply(BINARY, content_type="application/octet-stream")
    (page,) = client.read(site.url(), format="text").pages
    assert (page.content_type, page.title, page.content) == ("application/x-tide", "Tides", "Tides\n\n6406 bytes")


def test_a_formats_failure_is_the_pages_status(install):
    install(registry.FORMATS_GROUP, tide=Locked)
    assert (extract(BINARY).status, extract(BINARY).detail) == ("unsupported_type", "It is locked.")


def test_a_format_can_take_over_some_json_but_not_a_built_in_name(install):
    install(registry.FORMATS_GROUP, manifest=Manifest, json=Locked)
    assert extract('{"tides": 1}').content_type == "application/x-tide"
    assert extract('{"moons": 1}').content == '{"moons": 1}'


def test_a_broken_format_costs_only_itself(install, caplog):
    install(registry.FORMATS_GROUP, faulty=Faulty, wrong=str, tide=Binary)
    assert [extract(body).status for body in (article(), BINARY)] == ["ok", "ok"]
    assert caplog.text.count("is not a subclass of DocumentFormat") == 1


def test_a_broken_page_reader_leaves_it_to_the_page(install, client, site):
    install(registry.PAGE_READERS_GROUP, faulty=FaultyReader, no_pattern=PageReader)
    site["/"] = article()
    assert client.read(site.url()).pages[0].status == "ok"


UNCLEAN = "Tide\u200b\x1b\U000e0041s"


class Unclean(Binary):
    def read(self, response, style, deadline):
        return Extracted(Content(title=UNCLEAN, author=UNCLEAN, blocks=(Block(UNCLEAN),)))


class UncleanReader(FaultyReader):
    def read(self, page, access, style, deadline):
        return Unclean().read(None, style, deadline)


@pytest.mark.parametrize(
    ("group", "plugin"), [(registry.FORMATS_GROUP, Unclean), (registry.PAGE_READERS_GROUP, UncleanReader)]
)
def test_invisible_characters_are_removed_from_a_plugins_content(install, client, site, group, plugin):
    install(group, tide=plugin)
    site["/"] = Reply(BINARY, content_type="application/octet-stream")
    (page,) = client.read(site.url()).pages
    assert (page.title, page.author, page.content, page.hidden_chars) == ("Tides", "Tides", "Tides", 3)


def test_a_formats_failure_is_never_an_engines_status(install):
    class Empty(Binary):
        def read(self, response, style, deadline):
            raise Failure("no_results", "It is empty.")

    install(registry.FORMATS_GROUP, tide=Empty)
    assert extract(BINARY).status == "unavailable"


@pytest.mark.parametrize(
    ("group", "base", "classes", "warning"),
    [
        (registry.FORMATS_GROUP, DocumentFormat, {"tide": DocumentFormat}, "needs a `media_type`"),
        (registry.FORMATS_GROUP, DocumentFormat, {"csv": Binary}, "'csv' is built in"),
        (registry.PAGE_READERS_GROUP, PageReader, {"tide": type("Tide", (PageReader,), {"pattern": ".*"})}, "compile"),
    ],
)
def test_a_mistake_in_a_plugin_is_named(install, caplog, group, base, classes, warning):
    install(group, **classes)
    assert "tide" not in registry.load_all(group, base)
    assert warning in caplog.text
