import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index import matches, snippets
from index.analysis import chunks, forms, tokens
from index.query import Phrase, Prefix, Word
from tests.index.shelf import post

# language, text, query, what is highlighted
FOUND = [
    ("en", "She was running late", "runs", "running"),
    ("en", "The dying light", "dies", "dying"),
    ("en", "Clear skies again", "sky", "skies"),
    ("en", "Its capability grew", "capable", "capability"),
    ("en", "Un CAFÉ noir", "cafe", "CAFÉ"),
    ("en", "A plain cafe", "café", "cafe"),
    ("en", unicodedata.normalize("NFD", "A crème here"), "crème", "cre\u0300me"),
    ("en", "The ﬁrst ＡＢＣ", "abc", "ＡＢＣ"),
    ("en", "hy\u00adphen\u00adation rules", "hyphenation", "hy\u00adphen\u00adation"),
    ("en", "John went home", "John's", "John"),
    ("en", "I don’t know", "don't", "don’t"),
    ("en", "Back to C++17 again", "c++", "C++"),
    ("en", "A tool in C#.", "C#", "C#"),
    ("en", "Built on .NET, mostly", ".net", ".NET"),
    ("en", "Built on ASP.NET Core", ".NET", ".NET"),
    ("en", "Statistics in R.", "r", "R"),
    ("en", "We saw The Who live", '"the who"', "The Who"),
    ("en", "To be, or not to be: that", '"to be or not to be"', "To be, or not to be"),
    ("en", "Python 3.11 is out", "3.11", "3.11"),
    ("de", "Die alten Häuser", "Haus", "Häuser"),
    ("de", "In der Straße", "STRASSE", "Straße"),
    ("de", "Das Donaudampfschifffahrtsgesellschaftskapitänspatent", "donaudampfschifffahrtsgesell*", None),
    ("fr", "C'est l’amour fou", "amour", "amour"),
    ("pt", "As informações", "informação", "informações"),
    ("pt", "As informações", "informacoes", "informações"),
    ("pl", "Miasto Łódź", "lodz", "Łódź"),
    ("tr", "İSTANBUL ve ILIK su", "istanbul", "İSTANBUL"),
    ("tr", "İSTANBUL ve ILIK su", "ılık", "ILIK"),
    ("ru", "Мы носили коробки", "коробка", "коробки"),
    ("ru", "Новая ёлка", "елка", "ёлка"),
    ("ru", "Все достопримечательности", "достопримечательность", "достопримечательности"),
    ("el", "Ο ΔΡΟΜΟΣ", "δρόμος", "ΔΡΟΜΟΣ"),
    ("ar", "هذا كِتَاب جديد", "كتاب", "كِتَاب"),
    ("ar", "قرأت الكتاب", "كتاب", "الكتاب"),
    ("he", "שָׁלוֹם לכם", "שלום", "שָׁלוֹם"),
    ("hi", "मुझे एक किताब मिली।", "किताब", "किताब"),
    ("bn", "আমি বাংলায় গান গাই", "গান", "গান"),
    ("zh", "这几天阳光很好", "阳光", "阳光"),
    ("zh", "还带着一只猫。", "猫", "猫"),
    ("zh", "我用Python写程序", "python", "Python"),
    ("zh", "我用Python写程序", "用Python写", "用Python写"),
    ("ja", "川沿いのベンチで", "ベンチ", "ベンチ"),
    ("ja", "川沿いのﾍﾞﾝﾁで", "ベンチ", "ﾍﾞﾝﾁ"),
    ("ja", "朝のコーヒーです", "コーヒー", "コーヒー"),
    ("ko", "나는 학교에 간다", "학교", "학교"),
    ("ko", unicodedata.normalize("NFD", "나는 학교에 간다"), "학교", None),
    ("th", "ฉันชอบกินข้าวผัดมาก", "ข้าว", "ข้าว"),
]
NOT_FOUND = [
    ("de", "Das Gift", "gifting"),
    ("und", "running", "runs"),
    ("en", "She runs", '"run"'),
    ("en", "Plain C here", "c++"),
    ("en", "Only C++ and C# here", "c"),
    ("en", "See example.net for a net", ".net"),
    ("ru", "Это мой дом", '"мои"'),
    ("hi", "काम", "कम"),
    ("zh", "太阳。光很好", "阳光"),
    ("zh", "光阳", "阳光"),
    ("ja", "ペンチ", "ベンチ"),
    ("ko", "아버지가 방에", "가방"),
    ("th", "ข่าวดี", "ข้าว"),
]


@pytest.mark.parametrize(("language", "text", "query", "highlighted"), FOUND)
def test_finds_and_highlights(shelf, language, text, query, highlighted):
    shelf.add(post(1, text, language=language), post(2, title=text, language=language))
    hits = {hit.id: hit for hit in shelf.search(query).hits}
    in_text = [hits[1].snippet[start:end] for start, end in hits[1].highlights]
    assert in_text == [text[start:end] for start, end in hits[2].title_highlights] != []
    assert highlighted is None or in_text == [highlighted]
    assert matches(query, shelf.documents[1], 0)


@pytest.mark.parametrize(("language", "text", "query"), NOT_FOUND)
def test_makes_no_false_match(shelf, language, text, query):
    shelf.add(post(1, text, language=language), post(2, "another post", language="en"))
    assert shelf.search(query).total == 0
    assert not matches(query, shelf.documents[1], 0)


@given(st.text() | st.lists(st.sampled_from([*"aC#+. ,é猫ー\u0301\u200d。ก้1_'", "net", "NET", "asp"])).map("".join))
def test_every_way_of_reading_text_gives_the_same_forms(text):
    assert forms(text) == [form for form, _, _ in tokens(text)]
    assert forms(text) == [form for chunk in chunks(text) for form in forms(chunk.decode())]


PIECES = ["run", "Running", "die", "dying", "c++", ".NET", "café", "cafe", "x", " ", "’", "€", "\u00a0", "\u00ad", "日"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.sampled_from(["runs", "died", "cafe", "c++"]))
def test_the_shortcut_for_english_finds_what_analysis_does(text, word):
    terms = [Word(word), Prefix("ru"), Phrase(("run", "die"))]
    assert snippets._all_places(text, terms, "en") == snippets._places(list(tokens(text)), terms, "en")
