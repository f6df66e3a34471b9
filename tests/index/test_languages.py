import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index import matches
from index.analysis import chunks, forms, tokens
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
    ("en", "The Wi-Fi is down", "wifi", "Wi-Fi"),
    ("en", "The wifi is down", "Wi-Fi", "wifi"),
    ("en", "The wifi is down", "wi fi", "wifi"),
    ("en", "The wi fi is down", "wi‑fi", "wi fi"),
    ("en", "A Wi‑Fi-enabled kettle", "wifi", "Wi‑Fi"),
    ("en", "Too many e-mails", "email", "e-mails"),
    ("en", "My mother-in-law came", "motherinlaw", "mother-in-law"),
    ("en", "Since COVID-19 began", "covid19", "COVID-19"),
    ("en", "Since covid19 began", "covid-19", "covid19"),
    ("en", "Since covid19 began", "covid", "covid19"),
    ("en", "With 16 GB of memory", "16gb", "16 GB"),
    ("en", "Set max_retries low", "maxretries", "max_retries"),
    ("en", "Set maxRetries low", "max_retries", "maxRetries"),
    ("en", "Made in the U.S.A. today", "usa", "U.S.A"),
    ("en", "Made in the USA today", "U.S.A.", "USA"),
    ("en", "Ask the N.A.A.C.P. first", "naacp", "N.A.A.C.P"),
    ("en", "Needs Node v18 now", "18", "v18"),
    ("en", "Her Ph.D. thesis", "phd", "Ph.D"),
    ("en", "Try Node.js now", "nodejs", "Node.js"),
    ("en", "Call AT&T now", "att", "AT&T"),
    ("en", "Walk 10,000 steps", "10000", "10,000"),
    ("de", "Nur 10000 Schritte", "10.000", "10000"),
    ("fr", "Plus de 10 000 pas", "10000", "10 000"),
    ("en", "O’Keeffe’s flowers", "okeeffe", "O’Keeffe"),
    ("en", "By OKeeffe, surely", "O'Keeffe", "OKeeffe"),
    ("en", "I don`t know", "dont", "don`t"),
    ("en", "I dont know", "don´t", "dont"),
    ("en", "Off to Hawaiʻi soon", "hawaii", "Hawaiʻi"),
    ("en", "Back in the 80's, then", "80s", "80's"),
    ("fr", "Chez Loreal hier", "l'Oréal", "Loreal"),
    ("fr", "Chez L’Oréal hier", "loreal", "L’Oréal"),
    ("uk", "Новий компʼютер", "комп'ютер", "компʼютер"),
    ("uk", "Новий комп’ютер", "компʼютер", "комп’ютер"),
    ("uk", "Новий комп'ютер", "компютер", "комп'ютер"),
    ("ca", "Al col·legi nou", "collegi", "col·legi"),
    ("en", "Plotter v3.12.1 is out", "3.12.1", "3.12.1"),
    ("en", "Plotter 3.12.1 is out", "v3.12.1", "3.12.1"),
    ("en", "Plotter V3.12.1 is out", "v3", "V3"),
    ("en", "Built with go1.22.", "1.22", "1.22"),
    ("en", "At last #SourdoughBread", "breads", "Bread"),
    ("en", "At last #SourdoughBread", "sourdoughbread", "SourdoughBread"),
    ("en", "At last, sourdough bread", "#SourdoughBread", "sourdough bread"),
    ("en", "Day 3 of #100DaysOfCode", "code", "Code"),
    ("en", "See #NASAMoonLanding", "nasa", "NASA"),
    ("ru", "Ура #НовыйГод", "год", "Год"),
    ("en", "A long\u200bword here", "longword", "long\u200bword"),
    ("en", "Two\u200bwords here", "words", "words"),
    ("en", "A wo\u2060r\u200e\ufeffd here", "word", None),
    ("de", "Die Auf\u200clage", '"auflage"', "Auf\u200clage"),
    ("km", "សាលា\u200bរៀន", "សាលារៀន", "សាលា\u200bរៀន"),
    ("th", "กินข้าวผัด", "ข้าว\u200bผัด", "ข้าวผัด"),
    ("zh", "葛\U000e0100城很远", "葛城", None),
    ("fa", "یک نرم\u200cافزار تازه", "نرمافزار", "نرم\u200cافزار"),
    ("fa", "یک نرم\u200cافزار تازه", '"نرم افزار"', "نرم\u200cافزار"),
    ("fa", "یک نرم افزار تازه", "نرم\u200cافزار", "نرم افزار"),
    ("fa", "یک نرمافزار تازه", "نرم افزار", "نرمافزار"),
    ("fa", "این کتاب‌ها سال ۱۴۰۲", "كتاب", None),
    ("fa", "سال ۱۴۰۲ بود", "1402", "۱۴۰۲"),
    ("ja", "赤いリンゴです", "りんご", "リンゴ"),
    ("ja", "赤いりんごです", "ﾘﾝｺﾞ", "りんご"),
    ("ja", "新しいコンピュータを", "コンピューター", "コンピュータ"),
    ("ja", "古いヴァイオリンを", "バイオリン", "ヴァイオリン"),
    ("ja", "古いバイオリンを", "ヴァイオリン", "バイオリン"),
    ("ja", "強いウヰスキーとウィスキー", "ウイスキー", "ウィスキー"),
    ("ja", "私はジョン・スミスです", "ジョンスミス", "ジョン・スミス"),
    ("ja", "あと一ヶ月です", "一ケ月", "一ヶ月"),
    ("ar", "الخبز والزيتون", "زيتون", "والزيتون"),
    ("ar", "رجعنا للفندق", "فندق", "للفندق"),
    ("ar", "هذا فندق جديد", "الفندق", "فندق"),
    ("und", "ذهبنا وبالقطار", "القطار", "وبالقطار"),
    ("ar", "قال أحمد", "احمد", "أحمد"),
    ("ar", "في مستشفى كبير", "مستشفي", "مستشفى"),
    ("und", "هذه مدرسة", "مدرسه", "مدرسة"),
    ("ar", "هذا كتـــاب", "كتاب", "كتـــاب"),
    ("he", "טיילנו בירושלים", "ירושלים", "בירושלים"),
    ("he", "יצאנו וכשהמוזיאון נסגר", "מוזיאון", "וכשהמוזיאון"),
    ("he", "ליד מוזיאון קטן", "המוזיאון", "מוזיאון"),
    ("he", 'שירת בצה"ל שנה', "צהל", 'בצה"ל'),
    ("he", "שירת בצה״ל שנה", 'צה"ל', "בצה״ל"),
    ("he", "כתבתי בPython היום", "python", "בPython"),
    ("de", "Nach München", "muenchen", "München"),
    ("en", "As Gödel showed", "goedel", "Gödel"),
    ("en", "As Goedel showed", "Gödel", "Goedel"),
    ("da", "Til Århus", "aarhus", "Århus"),
    ("hi", "यह ज़रूरी है", "जरूरी", "ज़रूरी"),
    ("en", "The ﬁnal oﬀer", "offer", "oﬀer"),
    ("en", "Less CO₂ now", "co2", "CO₂"),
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
    ("en", "She'll say we're late", "shell OR were"),
    ("en", "A shell", "she'll"),
    ("en", "Join us", "U.S."),
    ("en", "New in iOS", "I/O"),
    ("en", "JavaScript on GitHub", "java OR git"),
    ("en", "Pages 1-2 of 3.5", "12 OR 35"),
    ("en", "Version 312", "3.12"),
    ("en", "See example.com", "examplecom"),
    ("en", "The Wi-Fi is down", '"wifi"'),
    ("en", "Keep them apart", "a part"),
    ("he", "שני מורים", "הורים"),
    ("fa", "یک بستر نرم", "ستر"),
    ("ja", "びよういん", "びょういん"),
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


PIECES = [*"aCv#+. ,é猫ーカ・\u0301\u200b\u200c\u200d。ก้1_'ʼ-&\"\nבن", "net", "NET", "asp", "Run", "dying", "wi", "js"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(st.text() | texts)
def test_every_way_of_reading_text_gives_the_same_forms(text):
    assert forms(text) == [form for form, _, _ in tokens(text)]
    assert forms(text) == [form for chunk in chunks(text) for form in forms(chunk.decode())]


@pytest.mark.parametrize("seed", range(3))
def test_the_index_finds_what_reading_each_post_does(shelf, seed):
    chance = random.Random(seed)

    def text(most):
        return "".join(chance.choices(PIECES, k=chance.randrange(1, most)))

    languages = ["en", "ar", "und"]
    posts = [post(id, text(30), text(6), tags=(text(4),), language=languages[id % 3]) for id in range(80)]
    shelf.add(*posts)
    for query in (chance.choice(["{}", "title:{}"]).format(text(4)) for _ in range(40)):
        assert shelf.found(query) == {each.id for each in posts if matches(query, each)}, query


def test_tags_count_as_words_but_no_phrase_runs_into_them(shelf):
    shelf.add(post(1, "Out of the kiln", tags=("Pottery", "Wood Firing", "陶芸")), post(2, "Wood"))
    for query in "potteries", "kiln pottery", '"wood firing"', "陶芸", "tag:woodfiring":
        assert (shelf.found(query), matches(query, shelf.documents[1])) == ({1}, True)
    for query in '"kiln pottery"', '"pottery wood"', "title:pottery":
        assert (shelf.found(query), matches(query, shelf.documents[1])) == (set(), False)


def test_a_word_with_variants_is_counted_once(shelf):
    shelf.add(post(1, "Wi-Fi"), post(2, "wifi"), post(3, "wi fi"))
    assert shelf.search("wi-fi").word_counts == {"wi-fi": 3}
