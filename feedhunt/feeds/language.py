"""The language of a text, from its script, langdetect's profiles and what its author declared."""

# ruff: noqa: SIM905

import re
import unicodedata

from feedhunt.feeds.profiles import PROFILED, model_for
from feedhunt.feeds.scripts import LANGUAGES, main_script, script_of
from feedhunt.feeds.telltales import telltale_language

UNKNOWN = "und"

_ISO_639_1 = frozenset(
    "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en "
    "eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja "
    "jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nd "
    "ne ng nl no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss "
    "st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu".split()
)
# Older and longer codes, and the countries and names that people write in their place.
_ALIASES = {
    "nb": "no", "nn": "no", "iw": "he", "in": "id", "ji": "yi", "fil": "tl", "ckb": "ku", "jp": "ja", "cn": "zh",
    "cz": "cs", "dk": "da", "gr": "el", "ua": "uk", "us": "en", "eng": "en", "deu": "de", "ger": "de", "fra": "fr",
    "fre": "fr", "spa": "es", "ita": "it", "por": "pt", "rus": "ru", "jpn": "ja", "zho": "zh", "english": "en",
    "german": "de", "deutsch": "de", "french": "fr", "spanish": "es", "russian": "ru",
}  # fmt: skip
# Languages without a profile, and the profiles that they fit too well for the model to tell.
_RELATIVES = {
    "gl": "es pt", "an": "es", "oc": "ca fr", "co": "it", "sc": "it", "la": "it ca ro fr", "sr": "hr sl mk bg",
    "bs": "hr sl", "ms": "id", "jv": "id", "su": "id", "lb": "de", "fy": "nl af", "li": "nl", "az": "tr",
    "be": "uk", "sa": "hi mr ne",
}  # fmt: skip
# Addresses, handles, file names and identifiers.
_NOT_WORDS = re.compile(r"(?<![!-~])(?:[!-\-0-?A-^`-~]++|\.(?!\w))*+[./@_][!-~]*+")
_WINDOW = 120
# Log odds in favour of the declared language, and of the commonest one in each script.
_DECLARED_ODDS = 20.0
_COMMONEST_ODDS = 10.0
# The share of a text's trigrams that a profile must have, to overrule a declared language that has no profile.
_GOOD_FIT = 0.78
_FEW_CHARS = 20


def language_code(tag: str) -> str:
    """The ISO 639-1 code for a tag such as "en-US" or "pt_BR", or ''."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0].partition(",")[0]
    code = _ALIASES.get(code, code)
    return code if code in _ISO_639_1 else ""


def detect_language(text: str, declared: str = "") -> str:
    """An ISO 639-1 code, or "und". `declared` settles close calls, and never outweighs clear evidence."""
    declared = language_code(declared)
    sample = _sample(text)
    script = main_script(sample, declared)
    if not script:
        return UNKNOWN
    if telltale := telltale_language(sample, script):
        is_rival = declared and declared not in PROFILED.get(script, LANGUAGES[script][:1])
        return declared if is_rival and script_of(declared) == script else telltale
    if script in PROFILED:
        return _by_profile(sample, script, declared)
    # A long run of Han characters without kana or hangul is Chinese, whatever is declared.
    is_credible = declared in LANGUAGES[script] and (script != "han" or len(sample) < 40)
    return declared if is_credible else LANGUAGES[script][0]


def _sample(text: str) -> str:
    """The start of the text and two later stretches, so that one quotation or listing does not decide."""
    if len(text) > 3 * _WINDOW:
        starts = (0, len(text) // 3, 2 * len(text) // 3)
        text = " ".join([text[start : start + _WINDOW] for start in starts])
    return unicodedata.normalize("NFKC", _NOT_WORDS.sub(" ", text)).lower()


def _by_profile(sample: str, script: str, declared: str) -> str:
    model = model_for(script)
    scores = model.score(sample)
    odds = scores.by_language
    if declared != model.languages[0]:
        odds[0] += _COMMONEST_ODDS
    if declared in model.languages:
        odds[model.languages.index(declared)] += _DECLARED_ODDS
    column = int(odds.argmax())
    best = model.languages[column]
    if not declared:
        is_guess = len(sample) < _FEW_CHARS and column > 0 and odds[column] - sorted(odds)[-2] < _COMMONEST_ODDS
        return UNKNOWN if is_guess else best
    if declared in model.languages:
        return best
    if best in _RELATIVES.get(declared, "").split():
        return declared
    is_unsure = len(sample) < _FEW_CHARS or model.fit(scores, column) < _GOOD_FIT
    return declared if is_unsure and script_of(declared) == script else best
