import json

from click.testing import CliRunner

from feedhunt.cli import feedhunt
from tests.subject.test_crawling import MEDLAR, MIXED, discover, three  # noqa: F401 - a fixture
from tests.support.cluster import embedded_only


@embedded_only
def test_the_commands_preview_apply_explain_and_overrule(app, web, three):  # noqa: F811
    def run(*args):
        result = CliRunner().invoke(feedhunt, ["--data", str(app.settings.data), "subject", *args])
        assert result.exit_code == 0, result.exception
        return result.stdout

    discover(app, web, *three)
    assert "5 in search: 0 would come back, 7 would be hidden" in run("preview", "quince", "-pear")
    assert "1 whole, 1 in part, 1 left out" in run("apply", "quince", "-pear")
    assert json.loads(run("--json"))["text"] == "quince -pear"
    assert "1 of its 5 posts is on the subject" in run("why", MIXED)
    assert json.loads(run("blogs", "--only", "left", "--json"))["home"] == MEDLAR
    app.subject.suggest(MEDLAR)
    assert MEDLAR in run("queue")
    run("add", MEDLAR)
    assert ("8 in search" in run(), run("queue")) == (True, "")
    assert "12 in search, 0 hidden" in run("apply", "")
