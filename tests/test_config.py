import pytest

from feedhunt.config import load_settings
from feedhunt.errors import UsageError


def test_flags_come_before_the_environment_and_that_before_the_file(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text('host_delay = 3\nconnections = 4\ncontact = "me"')
    monkeypatch.setenv("FEEDHUNT_HOST_DELAY", "2")
    monkeypatch.setenv("FEEDHUNT_CONNECTIONS", "5")
    settings = load_settings(data=tmp_path, connections=6)
    assert (settings.contact, settings.host_delay, settings.connections) == ("me", 2, 6)
    assert [settings.origins[name] for name in ("contact", "host_delay", "connections")] == [
        "config.toml",
        "FEEDHUNT_HOST_DELAY",
        "flag",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    text = '\r\n# mine\r\nHost-Delay = 3\r\nLANGUAGES = ["EN-gb", "de"]\r\n[spam_weights]\r\nburst = 2\r\n'
    (tmp_path / "config.toml").write_bytes(text.encode(encoding))
    settings = load_settings(data=tmp_path)
    assert (settings.host_delay, settings.languages, settings.spam_weights) == (3, ("en", "de"), {"burst": 2})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("host_dely = 1", "did you mean `host_delay`"),
        ("host_delay = -1", "at least 0"),
        ("host_delay = nan", "expected a number"),
        ("connections = 1.5", "whole number"),
        ('spam_filter = "maybe"', "true or false"),
        ('allow_networks = ["office"]', "allow_networks"),
        ('languages = ["English"]', "ISO 639-1"),
        ('contact = "a\\r\\nX: y"', "one line"),
        ("host_delay", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, line, message):
    (tmp_path / "config.toml").write_text(line)
    with pytest.raises(UsageError, match=message):
        load_settings(data=tmp_path)


def test_a_misspelt_variable_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("FEEDHUNT_PROXI", "http://a.test")
    with pytest.raises(UsageError, match=r"FEEDHUNT_PROXI.*`proxy`"):
        load_settings(data=tmp_path)
