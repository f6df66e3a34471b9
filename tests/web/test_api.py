from hypothesis import given, settings
from hypothesis import strategies as st
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families


def test_search_answers_as_the_command_does(blogs, site, cli):
    (printed,) = cli.rows("search", "quince medlar", "--any", "--limit", 3, "--page", 2)
    served = site.get("/api/search?q=quince+medlar&any=true&limit=3&page=2").json()
    assert len(served["hits"]) == 3
    assert served | {"took_ms": 0} == printed | {"took_ms": 0}


def test_every_answer_fits_the_description(blogs, site):
    description, program = site.get("/openapi.json").json(), site.as_program()
    validate(description)
    bodies = {
        "/api/sources": {"urls": ["http://new.test/"]},
        "/api/spam": {"action": "block", "blogs": [blogs["Pills"].id]},
        "/api/alerts": {"query": "quince", "webhook": "http://hook.test/"},
    }
    known = {"posts": site.get("/api/search").json()["hits"][0]["id"], "blogs": blogs["Orchard"].id}
    for method in ("post", "get", "delete"):
        for path, operations in description["paths"].items():
            if method in operations:
                address = path.format(id=known.get(path.split("/")[2], 1))
                answer = program.request(method, address, json=bodies.get(path, {}) if method == "post" else None)
                assert answer.status_code == 200, answer.text
                schema = operations[method]["responses"]["200"]["content"]["application/json"]["schema"]
                OAS31Validator(schema | {"components": description["components"]}).validate(answer.json())


def test_bad_parameters_are_named(site):
    for query, cause in (
        ("limit=1000", "limit"),
        ("page=0", "page"),
        ("sort=up", "sort"),
        ("match=some", "match"),
        ("q=" + "a" * 5000, "4,000"),
    ):
        answer = site.get(f"/api/search?{query}")
        assert answer.status_code == 400
        assert cause in answer.json()["error"]
    assert site.get("/api/posts/7").status_code == 404
    assert (
        site.as_program().post("/api/alerts", data="[", headers={"Content-Type": "application/json"}).status_code == 400
    )


def test_no_parameters_break_a_page(blogs, site):
    names = st.sampled_from(["q", "lang", "site", "blog", "after", "before", "page", "limit", "any", "sort", "match"])
    values = st.text(max_size=12) | st.sampled_from(["quince", "0", "1", "-1", "9" * 19, "0001", "9999-12", "null"])

    @settings(max_examples=150)
    @given(
        st.sampled_from(["/", "/blogs", "/blog/1", "/search.atom", "/api/search", "/api/complete"]),
        st.dictionaries(names, values, max_size=3),
    )
    def ask(path, parameters):
        assert site.get(path, params=parameters, headers={"Accept": "text/html"}).status_code in (200, 400, 404)

    ask()


def test_health_and_metrics(blogs, site):
    assert site.get("/healthz").json() == {"status": "ok"}
    site.total("quince")
    samples = [
        sample for family in text_string_to_metric_families(site.get("/metrics").text) for sample in family.samples
    ]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["feedhunt_posts",] == 14
    assert values["feedhunt_feeds", "rejected"] == 1
    assert values["feedhunt_http_request_seconds_count", "/api/search", "200"] == 1
