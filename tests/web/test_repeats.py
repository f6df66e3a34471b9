"""A double click sends a form twice, and must act once."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

from tests.support.cluster import embedded_only


def fields_of(form):
    return {field["name"]: field["value"] for field in form.select("input[type=hidden]")}


def test_a_form_that_is_sent_twice_acts_once_and_both_get_its_answer(app, blogs, site):
    admin, orchard = site.as_admin(), blogs["Orchard"].id
    for action in ("allow", "block", "allow"):
        app.spam.decisions.decide(action, orchard)

    def undo(times):
        fields = fields_of(admin.page(f"/blog/{orchard}").select_one("form[action$=spam]")) | {"action": "undo"}
        with ThreadPoolExecutor(times) as clicks:
            sent = [clicks.submit(admin.post, "/admin/spam", fields, allow_redirects=False) for _ in range(times)]
        return {(one.result().status_code, one.result().headers.get("set-cookie")) for one in sent}

    ((status, notice),) = undo(3)
    assert (status, "Undone" in notice, len(app.spam.decisions.rules())) == (303, True, 2)
    undo(1)  # the page was loaded again, so this is meant
    assert len(app.spam.decisions.rules()) == 1


def test_a_form_that_was_refused_can_be_sent_again(app, blogs, site):
    admin, orchard = site.as_admin(), blogs["Orchard"].id
    fields = fields_of(admin.page(f"/blog/{orchard}").select_one("form[action$=spam]")) | {"action": "undo"}
    assert admin.post("/admin/spam", fields).status_code == 404
    app.spam.decisions.decide("block", orchard)
    assert admin.post("/admin/spam", fields).ok
    assert app.spam.decisions.rules() == []


@embedded_only
def test_a_download_that_is_asked_for_twice_comes_whole_both_times(blogs, site):
    admin = site.as_admin()
    fields = fields_of(admin.page("/admin/maintenance").select_one("form[action$=backup]"))
    with ThreadPoolExecutor(2) as clicks:
        sent = [clicks.submit(admin.post, "/admin/backup", fields) for _ in range(2)]
    assert [ZipFile(BytesIO(one.result().content)).testzip() for one in sent] == [None, None]
