"""Each test polls a feed several times, and looks at what a store would then hold."""

from hypothesis import given
from hypothesis import strategies as st

from feedhunt.feeds import Post
from feedhunt.feeds.identity import identity_of, match_posts
from tests.feeds.samples import HOME, cdata, item, read, rss


def post(number, **changes):
    fields = {
        "guid": f"urn:{number}",
        "link": f"http://blog.test/{number}",
        "title": f"Title {number}",
        "description": f"Text {number}",
        "pubDate": f"{number} Mar 2024 10:00 GMT",
    }
    return item(**{name: value for name, value in (fields | changes).items() if value})


def stored_after(*polls):
    """The texts held after these polls, each a document or its items."""
    posts, known = [], ()
    for poll in polls:
        feed = read(poll if isinstance(poll, str) else rss(*poll), known=known)
        known = feed.item_hashes
        stored = dict(enumerate(map(identity_of, posts)))
        for new, match in zip(feed.posts, match_posts([identity_of(p) for p in feed.posts], stored), strict=True):
            if match is None:
                posts.append(new)
            else:
                posts[match] = new
    return [held.text for held in posts]


def test_an_edit_replaces_the_post():
    assert stored_after([post(1)], [post(1, title="New", description="Edited")]) == ["Edited"]


def test_an_edit_that_moves_the_date():
    assert stored_after([post(1)], [post(1, description="Edited", pubDate="9 Mar 2024")]) == ["Edited"]


def test_a_new_title_with_a_new_slug():
    assert stored_after([post(1)], [post(1, title="New", link="/new")]) == ["Text 1"]


def test_all_guids_change():
    second = [post(3), post(2, guid="b2"), post(1, guid="b1", description="Edited")]
    assert stored_after([post(1), post(2)], second) == ["Edited", "Text 2", "Text 3"]


def test_edits_without_guids():
    polls = [post(1, guid="")], [post(1, guid="", title="New")], [post(1, guid="", title="New", description="Edited")]
    assert stored_after(*polls) == ["Edited"]


def test_all_guids_are_the_same():
    one, two, three = (post(number, guid="x", title="Log", pubDate="") for number in (1, 2, 3))
    assert stored_after([one], [two, one], [three]) == ["Text 1", "Text 2", "Text 3"]


def test_items_that_differ_only_in_their_text():
    one, two, three = (post(number, guid="x", link="/log", title="Log", pubDate="") for number in (1, 2, 3))
    assert stored_after([one], [two, one], [three, two]) == ["Text 1", "Text 2", "Text 3"]


def test_no_guids_and_one_link():
    def sighting(number, **changes):
        return post(number, guid="", link="/sightings", **changes)

    edits = [sighting(3, title="New"), sighting(2, description="Edited"), sighting(1)]
    first = [sighting(1), sighting(2), sighting(3)]
    assert stored_after(first, edits, [sighting(4)]) == ["Text 1", "Edited", "Text 3", "Text 4"]


def test_one_title_and_one_day_for_different_posts():
    one, two = (post(number, guid="", link="", title="Log", pubDate="1 Mar 2024") for number in (1, 2))
    assert stored_after([one], [two, one]) == ["Text 1", "Text 2"]


def test_a_feed_that_shows_only_its_latest_post_at_one_address():
    assert stored_after(*([post(number, guid="x", link="/today")] for number in (1, 2))) == ["Text 1", "Text 2"]


def test_a_move_to_another_domain_with_an_edit():
    old = rss(post(1, guid="http://blog.test/?p=1"))
    assert stored_after(old, old.replace("http://blog.test", "https://new.test").replace("Text", "Edit")) == ["Edit 1"]


def test_a_move_to_other_paths():
    assert stored_after([post(1)], [post(1, guid="b", link="/archive/one")]) == ["Text 1"]


def test_the_same_path_on_other_sites_is_another_post():
    polls = ([post(n, guid="", link=f"http://site{n}.test/hello", title="Hello", pubDate="")] for n in (1, 2))
    assert stored_after(*polls) == ["Text 1", "Text 2"]


def test_scheme_and_tracking_do_not_matter():
    link = "https://www.blog.test/1/?utm_source=rss&amp;fbclid=9#xtor=RSS-1"
    assert stored_after([post(1, guid="")], [post(1, guid="", link=link, description="Edited")]) == ["Edited"]


def test_fragments_and_other_parameters_do():
    links = enumerate(["/log#v1", "/log#v2", "/log?v=3"], 1)
    assert len(stored_after(*([post(n, guid="", link=link, title="Log", pubDate="")] for n, link in links))) == 3


def test_an_item_twice_in_a_document():
    assert stored_after([post(1), post(1), post(1, description="Older")]) == ["Text 1"]


def test_dates_that_are_always_now():
    assert len(stored_after(*([post(1, guid="", link="", pubDate=f"{day} May 2024")] for day in (1, 2)))) == 1


def test_a_recurring_notice_is_new_each_time():
    assert len(stored_after(*([post(n, title="Open thread", description="Talk here")] for n in (1, 2)))) == 2


def test_episodes_with_boilerplate_are_known_by_their_files():
    def episode(number, guid):
        file = f'<enclosure url="/{number}.mp3" type="audio/mpeg"/>'
        return item(file, guid=guid, link=HOME, title="News", description="Listen")

    first = [episode(1, "a"), episode(2, "b")]
    assert len(stored_after(first, [episode(3, "x"), episode(2, "y"), episode(1, "z")])) == 3


def test_posts_that_are_only_pictures():
    one, two = (item(description=cdata(f'<img src="/{number}.jpg">'), link="/gallery") for number in (1, 2))
    assert len(stored_after([one], [two, one])) == 2


def test_a_stored_post_goes_to_its_best_match_alone():
    old = identity_of(Post("a", "http://blog.test/1", "One", "Text"))
    copy = identity_of(Post("b", "http://blog.test/2", "One", "Text"))
    assert match_posts([copy, old, old], {7: old}) == [None, 7, 7]


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "guid": st.sampled_from(["", "same"]),
            "link": st.sampled_from(["", "/same", HOME]),
            "title": st.sampled_from(["", "Same"]),
            "pubDate": st.just(""),
        },
    ),
    st.integers(2, 4),
)
def test_a_sliding_window_never_loses_or_repeats_a_post(faults, window):
    items = [post(number, **faults) for number in range(1, 8)]
    polls = [items[max(0, end - window) : end] for end in range(1, 8)]
    respaced = [entry.replace("<item>", "<item> ") for entry in items]
    assert stored_after(*polls, respaced) == [f"Text {number}" for number in range(1, 8)]


def test_undated_posts_that_differ_only_in_their_pictures_and_links():
    one, two = (post(n, title="Photo", description=cdata(f'<img src="{n}.jpg">Today'), pubDate="") for n in (1, 2))
    assert len(stored_after([one], [two, one])) == 2


def test_an_item_twice_under_two_guids():
    one, again = post(1), post(1, guid="again")
    assert stored_after([one, again, post(2)]) == ["Text 1", "Text 2"]
    assert stored_after([one], [again, one], [again], [post(1, guid="again", description="Edited")]) == ["Edited"]
    assert stored_after([one], [post(2)], [again, post(2)]) == ["Text 1", "Text 2"]


def test_episodes_that_differ_only_in_guid_and_file():
    episodes = [
        post(1, guid=name).replace("</item>", f'<enclosure url="/{name}.mp3" type="audio/mpeg"/></item>')
        for name in "ab"
    ]
    assert len(stored_after(episodes)) == 2
