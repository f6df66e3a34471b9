import pytest
from hypothesis import given
from hypothesis import strategies as st
from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory

from feedhunt.feeds.language import detect_language
from tests.feeds.samples import cdata, item, read, rss, rss_post

PROFILED = {
    "en": "The ferry was late again, so we walked along the harbour wall and counted the birds.",
    "de": "Die Fähre hatte wieder Verspätung, also gingen wir am Hafen entlang und zählten die Vögel.",
    "fr": "Le bateau était encore en retard, alors nous avons marché le long du port en comptant les oiseaux.",
    "pt": "O barco estava outra vez atrasado, por isso não esperámos e fomos passear pelo porto.",
    "ro": "Vaporul a întârziat din nou, așa că ne-am plimbat prin port și am numărat păsările.",
    "vi": "Chuyến phà lại đến muộn nên chúng tôi đi dạo dọc bến cảng và đếm những con chim.",
    "ru": "Паром снова опоздал, поэтому мы пошли гулять вдоль причала и считали птиц.",
    "uk": "Пором знову запізнився, тому ми пішли гуляти вздовж причалу і рахували птахів.",
    "fa": "کشتی دوباره دیر کرد، برای همین در کنار بندر قدم زدیم و پرنده‌ها را شمردیم.",
    "hi": "नाव फिर से देर से आई, इसलिए हम किनारे पर टहलते रहे और पक्षियों को गिनते रहे।",
}
OTHERS = {
    "zh": "渡輪又遲到了，我們只好沿著港口散步，一邊用 iPhone 拍攝海鳥。",
    "ja": "フェリーがまた遅れたので、港を歩いて鳥を数えました。",
    "ko": "배가 또 늦어서 우리는 항구를 따라 걸으며 새를 세었다.",
    "el": "Το πλοίο άργησε πάλι και περπατήσαμε στο λιμάνι.",
    "ka": "ბორანი ისევ დაგვიანდა და ნავსადგურში გავისეირნეთ.",
    "sr": "Трајект је поново каснио, па ћемо шетати луком и бројати птице.",
    "be": "Паром зноў спазніўся, таму мы пайшлі гуляць уздоўж прычала.",
    "eu": "Ontzia berandu iritsi zen berriro, eta portuan ibili ginen, baina ez genuen txoririk ikusi.",
    "gl": "O barco chegou moi tarde outra vez, e demos unha volta polo porto.",
    "is": "Ferjan var aftur sein og við gengum með höfninni því að það var ekki kalt.",
}


@pytest.mark.parametrize("declared", ["", "en-us", "de"])
@pytest.mark.parametrize(("language", "text"), (PROFILED | OTHERS).items())
def test_clear_evidence_beats_a_declaration(language, text, declared):
    assert detect_language(text, declared) == detect_language(text.upper(), declared) == language


def test_the_scoring_agrees_with_langdetects_own():
    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)
    for text in PROFILED.values():
        detector = factory.create()
        detector.append(text)
        assert detect_language(text) == detector.detect()


@pytest.mark.parametrize(("declared", "language"), [("de_AT", "de"), ("nb-NO", "no"), ("SV", "sv"), ("ger", "de")])
def test_a_declaration_settles_a_close_call(declared, language):
    assert detect_language("Hotel", declared) == language


def test_a_language_without_a_profile_is_believed_where_it_is_credible():
    assert detect_language("Feri lewat lagi, jadi kami berjalan di sepanjang pelabuhan.", "ms") == "ms"
    assert detect_language("Trajekt je ponovo kasnio, pa smo šetali lukom i brojali ptice.", "sr-Latn") == "sr"
    assert detect_language(PROFILED["en"], "eu") == "en"


def test_a_short_title_in_han_characters_may_be_japanese():
    assert (detect_language("東京散歩", "ja"), detect_language("東京散歩", "en")) == ("ja", "zh")


def test_latin_names_do_not_outweigh_the_expected_script():
    assert detect_language("Template Toolkit Plugin Manager: новая версия", "ru") == "ru"


def test_an_opening_quotation_does_not_decide():
    assert detect_language(PROFILED["en"] + PROFILED["de"] * 10) == "de"


@pytest.mark.parametrize("text", ["", "2024 – 12:30", "🌊⛵", "http://blog.test/some/words", "IMG_0663.JPG"])
def test_no_words_no_language(text):
    assert detect_language(text, "en") == "und"


def test_short_posts_follow_their_feed_rather_than_its_template():
    texts = [PROFILED["de"], PROFILED["de"] + " Schön.", "Hotel", PROFILED["fr"]]
    feed = read(rss("<language>en-us</language>", *(item(description=text) for text in texts)))
    assert (feed.language, [post.language for post in feed.posts]) == ("de", ["de", "de", "de", "fr"])


def test_one_foreign_post_does_not_change_the_usual_language():
    feed = read(rss(item(description=PROFILED["fr"])), usual_language="de")
    assert (feed.language, feed.posts[0].language) == ("de", "fr")


@given(st.text(st.characters()), st.text(max_size=5))
def test_any_text_gets_a_code(text, declared):
    language = detect_language(text, declared)
    assert language == "und" or (len(language) == 2 and language.islower())


def test_listings_hashtags_and_footers_do_not_decide():
    listing = f"<pre>{'# read the file and return all of the records that it holds' * 9}</pre>"
    tags = "#photography #streetphotography #blackandwhite #throwbackthursday #everyday #shadows #thinking"
    footer = "<p>The post Heute appeared first on Thoughts about everything that there is worth thinking about.</p>"
    for noise in (listing, f"```{PROFILED['en'] * 4}```", tags, footer):
        post = rss_post(title="Heute", description=cdata(f"So lese ich große Dateien. {noise}"))
        assert post.language == "de"


def test_a_quotation_decides_only_if_the_post_says_little_else():
    quotation = f"<blockquote>{PROFILED['en'] * 9}</blockquote>"
    assert rss_post(description=cdata(f"<p>{PROFILED['de']}</p>{quotation}")).language == "de"
    assert rss_post(description=cdata(f"<p>Lesenswert:</p>{quotation}")).language == "en"


def test_a_post_that_is_only_a_listing_or_hashtags_still_has_a_language():
    assert rss_post(description=cdata(f"<pre>{PROFILED['fr']}</pre>")).language == "fr"
    assert detect_language("#Hafen #Vögel", "de") == "de"


@pytest.mark.parametrize("language", ["de", "ja", "ru"])
def test_a_few_words_take_their_blog_s_language(language):
    feed = read(rss(item(title="Mac mini"), item(description=(PROFILED | OTHERS)[language])))
    assert [post.language for post in feed.posts] == [language, language]


def test_short_posts_together_outvote_a_template():
    titles = ["Schöne Grüße", "Wieder zu Hause", "Die Fähre kommt", "Nichts Neues"]
    assert read(rss("<language>en-us</language>", *(item(title=title) for title in titles))).language == "de"
