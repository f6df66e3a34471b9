"""The language of a text, from its script, langdetect's profiles and what its author declared."""

import re
import unicodedata

from feedhunt.feeds.language_codes import language_code
from feedhunt.feeds.language_markers import language_by_markers
from feedhunt.feeds.profiles import PROFILED, model_for
from feedhunt.feeds.scripts import LANGUAGES, main_script, script_of

UNKNOWN = "und"

# Languages without a profile, and the profiles that they fit too well for the model to tell.
_RELATIVES = {
    "gl": "es pt", "an": "es", "oc": "ca fr", "co": "it", "sc": "it", "la": "it ca ro fr", "sr": "hr sl mk bg",
    "bs": "hr sl", "ms": "id", "jv": "id", "su": "id", "lb": "de", "fy": "nl af", "li": "nl", "az": "tr",
    "be": "uk", "sa": "hi mr ne",
}  # fmt: skip
# Addresses, handles, file names and identifiers.
_NOT_WORDS = re.compile(r"(?<![!-~])(?:[!-\-0-?A-^`-~]++|\.(?!\w))*+[./@_][!-~]*+")
_SIGN_OF_NOT_WORDS = re.compile(r"[./@_](?!(?<=\.)\W|(?<=\.)\Z)")
_HASHTAG = re.compile(r"#(?<!\w#)\w{1,40}+")
_FENCED_CODE = re.compile(r"```(?:[^`]++|`(?!``))*+(?:```)?")
_WORD = re.compile(r"[^\W\d_]{2}\S*")
_WINDOW = 120
# Log odds in favour of the declared language, and of the commonest one in each script.
_DECLARED_ODDS = 20.0
_COMMONEST_ODDS = 10.0
# The share of a text's trigrams that a profile must have, to overrule a declared language that has no profile.
_GOOD_FIT = 0.78
_GUESS_CHARS = 20
_FEW_WORDS = 3
_SHORT_CHARS = 60


def detect_language(text: str, declared: str = "") -> str:
    """An ISO 639-1 code, or "und". `declared` settles close calls, and never outweighs clear evidence."""
    declared = language_code(declared)
    sample = _sample(text)
    script = main_script(sample, declared)
    if not script:
        return UNKNOWN
    if marked := language_by_markers(sample, script):
        is_also_unprofiled = declared and declared not in PROFILED.get(script, LANGUAGES[script][:1])
        return declared if is_also_unprofiled and script_of(declared) == script else marked
    if script in PROFILED:
        # Names and borrowed words turn up in every blog, so a few words say less than the blog does.
        is_native = declared and script in ("latin", script_of(declared))
        is_few = len(sample) < _SHORT_CHARS and len(_WORD.findall(sample)) <= _FEW_WORDS
        return declared if is_native and is_few else _by_profile(sample, script, declared)
    # A long run of Han characters without kana or hangul is Chinese, whatever is declared.
    is_credible = declared in LANGUAGES[script] and (script != "han" or len(sample) < 40)
    return declared if is_credible else LANGUAGES[script][0]


def _sample(text: str) -> str:
    """The start of the text and two later pieces, so that one quotation or listing does not decide."""
    if "```" in text:
        text = _FENCED_CODE.sub(" ", text)
    if "#" in text and _WORD.search(untagged := _HASHTAG.sub(" ", text)):
        text = untagged
    if len(text) < 10 * _WINDOW and "  " in text:
        text = " ".join(text.split())
    if len(text) > 3 * _WINDOW:
        starts = (0, len(text) // 3, 2 * len(text) // 3)
        text = " ".join([text[start : start + _WINDOW] for start in starts])
    if _SIGN_OF_NOT_WORDS.search(text):
        text = _NOT_WORDS.sub(" ", text)
    return unicodedata.normalize("NFKC", text).lower()


def _by_profile(sample: str, script: str, declared: str) -> str:
    model = model_for(script)
    scores = model.score(sample)
    odds = scores.by_language
    if declared != model.languages[0]:
        odds[0] += _COMMONEST_ODDS * (1 if script_of(declared) == script or not declared else 2)
    if declared in model.languages:
        odds[model.languages.index(declared)] += _DECLARED_ODDS
    column = int(odds.argmax())
    best = model.languages[column]
    if not declared:
        is_guess = len(sample) < _GUESS_CHARS and column > 0 and odds[column] - sorted(odds)[-2] < _COMMONEST_ODDS
        return UNKNOWN if is_guess else best
    if declared in model.languages:
        return best
    if best in _RELATIVES.get(declared, "").split():
        return declared
    is_unsure = len(sample) < _GUESS_CHARS or model.fit(scores, column) < _GOOD_FIT
    return declared if is_unsure and script_of(declared) == script else best
