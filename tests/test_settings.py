import pytest

from agentwebsearch import Settings, SettingsError

FILE = '# Für die Küste\nengines = ["Yahoo", "bing"]\nrespect-robots = true\nsearxng_url = "localhost:8888/"\n'


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTWEBSEARCH_CONFIG", str(tmp_path / "config.toml"))
    return tmp_path / "config.toml"


def test_arguments_then_variables_then_the_file(file, monkeypatch):
    file.write_text('proxy = "file:1"\ncontact = "file"\nuser_agent = "file"')
    monkeypatch.setenv("AGENTWEBSEARCH_PROXY", "variable:1")
    monkeypatch.setenv("AGENTWEBSEARCH_CONTACT", "variable")
    monkeypatch.setenv("AGENTWEBSEARCH_USER_AGENT", "")
    settings = Settings(proxy="argument:1")
    assert (settings.proxy, settings.contact, settings.user_agent) == ("argument:1", "variable", "file")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_as_people_save_it(file, encoding, newline):
    file.write_text(FILE, encoding=encoding, newline=newline)
    settings = Settings()
    assert (settings.engines, settings.respect_robots) == (("yahoo", "bing"), True)
    assert settings.url_for("searxng") == "http://localhost:8888"


@pytest.mark.parametrize("base", ["http://localhost:8888", "https://example.org/searxng", "http://search"])
@pytest.mark.parametrize("ending", ["", "/", "/search", "/search/", "/search?q=<query>", "/search?q=%s#top", "/?q=a/b"])
def test_searxngs_address_as_people_paste_it(base, ending):
    assert Settings(urls={"searxng": base + ending}).url_for("searxng") == base


def test_a_dash_in_a_name_is_an_underscore_in_its_variable(monkeypatch):
    monkeypatch.setenv("AGENTWEBSEARCH_AGY_OAUTH_URL", "https://mirror.example")
    assert Settings().url_for("agy-oauth") == "https://mirror.example"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("engnes = 'bing'", "engnes"),
        ("engines = bing", "line 1"),
        ("proxy = 5", "proxy in"),
        ("bing_url = 'a b'", "bing_url"),
    ],
)
def test_a_wrong_file_names_the_cause(file, text, named):
    file.write_text(text)
    with pytest.raises(SettingsError, match=named):
        Settings()


def test_a_named_file_must_exist(file):
    with pytest.raises(SettingsError, match="cannot be read"):
        Settings()


@pytest.mark.parametrize(
    ("name", "value"), [("RESPECT_ROBOTS", "maybe"), ("USER_AGENT", "a\r\nX: b"), ("BROWSER_IDLE_SECONDS", "-1")]
)
def test_a_wrong_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"AGENTWEBSEARCH_{name}", value)
    with pytest.raises(SettingsError, match=f"AGENTWEBSEARCH_{name}"):
        Settings()
