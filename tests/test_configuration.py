import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedhunt import Feedhunt
from feedhunt.admin import backup, configuration
from feedhunt.config import convert, load_leniently, load_settings
from feedhunt.errors import UsageError
from tests.support.command import Command

FILE = """# Mine.
Host-Delay = 3  # be gentle
contact = "me"

[spam_weights]
burst = 2  # too many at once
"""


def change(folder, **values):
    return configuration.change(load_leniently(data=folder), values)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_comments_and_other_lines_stay(tmp_path, encoding, newline):
    (tmp_path / "config.toml").write_text(FILE, encoding, newline=newline)
    change(tmp_path, host_delay="2.5", contact=None, languages="EN, de", spam_weights="burst=1.5")
    expected = (
        FILE.replace("= 3", "= 2.5").replace('contact = "me"', 'languages = ["en", "de"]').replace("2  #", "1.5  #")
    )
    assert (tmp_path / "config.toml").read_bytes().decode() == expected.replace("\n", newline)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"host_dely": "1"}, "did you mean `host_delay`"),
        ({"host_dely": None}, "did you mean `host_delay`"),
        ({"port": "70000"}, "at most 65535"),
        ({"data": "/elsewhere"}, "--data"),
        ({"database_url": "postgresql://u:hunter2@db/x"}, "needs `search_url`"),
        ({"spam_reject_on": "nonsense"}, "nonsense"),
        ({"ca_bundle": "/no/such.pem"}, "cannot load"),
    ],
)
def test_one_bad_value_changes_nothing(tmp_path, values, message):
    (tmp_path / "config.toml").write_text(FILE)
    with pytest.raises(UsageError, match=message):
        change(tmp_path, name="Quinces", **values)
    assert (tmp_path / "config.toml").read_text() == FILE


@settings(max_examples=60)
@given(st.text(st.sampled_from("a \n\r\t\"'\\#=[\0\x1b\u200cé\U0001f980"), max_size=12))
def test_any_text_is_read_back_as_it_was_saved(tmp_path, text):
    change(tmp_path, about=text)
    assert load_settings(data=tmp_path).about == convert("about", text)


def test_a_linked_file_stays_linked_and_keeps_its_mode(tmp_path):
    (real := tmp_path / "real.toml").touch(0o640)
    (tmp_path / "config.toml").symlink_to(real)
    change(tmp_path, name="Quinces")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ('name = "Quinces"\n', 0o640)


def test_the_command_mends_a_file_and_says_what_will_not_take_effect(tmp_path):
    (tmp_path / "config.toml").write_text("connections = 0\nprot = 1\n")
    cli = Command(tmp_path, host_delay=0)
    done = cli("config", "set", "connections", "4", "host-delay=2", "port", "9000", "proxy=http://u:hunter2@p.test")
    assert "hunter2" not in done.stdout + done.stderr
    for warning in ("FEEDHUNT_HOST_DELAY overrides", "restarted to take up `port`", "no setting `prot`"):
        assert warning in done.stderr
    cli("config", "unset", "prot")
    assert load_settings(data=tmp_path).connections == 4


def test_a_watcher_takes_up_what_it_can_and_outlasts_a_mistake(app):
    watcher, used = configuration.Watcher(app.settings, app.store), []
    app.configure(name="Quinces", port=9000, host_delay=5)
    watcher.follow(used.append)
    assert [(new.name, new.port, new.host_delay) for new in used] == [("Quinces", 8470, 0)]
    (app.settings.data / "config.toml").write_text("name = ")
    watcher.follow(used.append)
    assert ("not valid TOML" in watcher.trouble, watcher.settings.name) == (True, "Quinces")
    (app.settings.data / "config.toml").unlink()
    app.configure(name=None)
    watcher.follow(used.append)
    assert (used[-1].name, watcher.trouble) == ("feedhunt", "")


@pytest.mark.cluster
def test_a_cluster_shares_all_but_what_is_about_one_machine(cluster, tmp_path):
    with Feedhunt.open(tmp_path / "one", **cluster) as one:
        one.configure(name="Quinces", languages="de", workers=3)
    with Feedhunt.open(tmp_path / "two", **cluster) as two:
        assert (two.settings.name, two.settings.languages, two.settings.workers) == ("Quinces", ("de",), 0)
        backup.back_up(two.settings, two.store, tmp_path / "backup.zip")
    backup.restore(load_settings(data=tmp_path / "alone"), tmp_path / "backup.zip")
    assert load_settings(data=tmp_path / "alone").name == "Quinces"
