"""Writing systems: which one a text is in, and what that alone says of its language."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

# Each script's code points, and the languages written in it, the likeliest first.
_SCRIPTS = {
    "latin": ("41-5a 61-7a c0-d6 d8-f6 f8-2af 1e00-1eff", ""),
    "cyrillic": ("400-52f", "ru uk bg mk sr be kk ky mn tg tt uz ba cv ce os ab"),
    "arabic": ("620-6d5 750-77f fb50-fdff fe70-fefc", "ar fa ur ps ku ug sd ks"),
    "devanagari": ("900-963", "hi mr ne sa"),
    "han": ("3400-9fff f900-faff", "zh ja ko"),
    "kana": ("3041-30fa ff66-ff9f", "ja"),
    "hangul": ("1100-11ff 3131-318e ac00-d7a3", "ko"),
    "greek": ("370-3ff 1f00-1fff", "el"),
    "armenian": ("531-587", "hy"),
    "hebrew": ("5d0-5f2", "he yi"),
    "thaana": ("780-7b1", "dv"),
    "bengali": ("980-9ff", "bn as"),
    "gurmukhi": ("a00-a7f", "pa"),
    "gujarati": ("a80-aff", "gu"),
    "odia": ("b00-b7f", "or"),
    "tamil": ("b80-bff", "ta"),
    "telugu": ("c00-c7f", "te"),
    "kannada": ("c80-cff", "kn"),
    "malayalam": ("d00-d7f", "ml"),
    "sinhala": ("d80-dff", "si"),
    "thai": ("e01-e5b", "th"),
    "lao": ("e80-eff", "lo"),
    "tibetan": ("f00-fff", "bo dz"),
    "myanmar": ("1000-109f", "my"),
    "georgian": ("10a0-10ff 1c90-1cbf", "ka"),
    "ethiopic": ("1200-139f", "am ti"),
    "khmer": ("1780-17ff", "km"),
}
_NAMES = ["", *_SCRIPTS]
LANGUAGES = {script: languages.split() for script, (_, languages) in _SCRIPTS.items()}
# Latin letters turn up in texts of every language, as names and code, and one Han character is worth a syllable.
_WEIGHTS = np.array([{"": 0, "latin": 1, "han": 6, "kana": 4, "hangul": 6}.get(name, 2) for name in _NAMES])
_HAN, _KANA, _HANGUL = (_NAMES.index(name) for name in ("han", "kana", "hangul"))


def code_points(text: str) -> NDArray[np.uint16]:
    """The text's UTF-16 units. No letter that matters here needs two."""
    return np.frombuffer(text.encode("utf-16-le", "ignore"), dtype="<u2")


def main_script(text: str, expected: str = "") -> str:
    """The script that most of `text` is written in, or '' if it has no letters.

    The script of the `expected` language needs only a fair share: a title may be mostly a product's name.
    """
    if text.isascii():
        return "latin" if text.lower() != text.upper() else ""
    counts = np.bincount(_script_numbers().take(code_points(text)), minlength=len(_NAMES)) * _WEIGHTS
    # Japanese and Korean are written with Han characters too, while Chinese only borrows a stray kana.
    native = _KANA if counts[_KANA] >= counts[_HANGUL] else _HANGUL
    if counts[native] > 0.08 * counts[_HAN]:
        counts[native] += counts[_HAN]
    if (script := script_of(expected)) != "latin":
        counts[_NAMES.index(script)] *= 3
    return _NAMES[int(counts.argmax())]


@cache
def script_of(language: str) -> str:
    """The usual script of a language."""
    if language in ("ja", "ko"):
        return "kana" if language == "ja" else "hangul"
    return next((script for script, languages in LANGUAGES.items() if language in languages), "latin")


def letters_of(script: str) -> NDArray[np.bool_]:
    """For each UTF-16 unit, whether it is a letter of this script."""
    return np.equal(_script_numbers(), _NAMES.index(script))


@cache
def _script_numbers() -> NDArray[np.uint8]:
    """For each UTF-16 unit, the number of its script; 0 for what is no letter."""
    table = np.zeros(2**16, np.uint8)
    for number, (spans, _) in enumerate(_SCRIPTS.values(), 1):
        for span in spans.split():
            first, last = span.split("-")
            table[int(first, 16) : int(last, 16) + 1] = number
    return table
