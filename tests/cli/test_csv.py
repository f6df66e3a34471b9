import csv
import io

from tests.support.blogs import post, publish
from tests.support.cluster import embedded_only

HOME = "http://orchard.test/"


@embedded_only
def test_search_prints_csv_in_which_nothing_is_a_formula(app, web, cli):
    posts = [post(HOME, 1, "quince", title='=SUM(1,2) "Birnen";@A1'), post(HOME, 2, "medlar", title="Mispeln, süß")]
    app.sources.add(publish(web, HOME, posts=posts, title="+Orchard"), depth=0)
    app.crawl()
    printed = cli("search", "-", "--csv", stdin="nothingness\nquince\nmedlar\n").stdout
    assert [(row["query"], row["title"], row["blog"], row["url"]) for row in csv.DictReader(io.StringIO(printed))] == [
        ("quince", "'=SUM(1,2) \"Birnen\";'@A1", "'+Orchard", f"{HOME}posts/1"),
        ("medlar", "Mispeln, süß", "'+Orchard", f"{HOME}posts/2"),
    ]
