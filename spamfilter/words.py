"""Text to keywords, in any script, without a dictionary."""

import re
import string

# Shorter words are mostly grammar, which repeats in honest prose too.
_SHORTEST_KEYWORD = 4
_PUNCTUATION_TO_SPACE = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))

_MARKS = "\u00a1-\u00bf\u060c\u061b\u061f\u0964\u2000-\u2bff\u3000-\u303f\uff00-\uff0f\uff1a-\uff20"
_HIRAGANA = "\u3040-\u309f"  # spells grammar, so it only separates keywords
_SYLLABLES = "\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7af"  # katakana, Han, Hangul
_UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
_SEPARATORS = re.compile(f"[{_MARKS}{_HIRAGANA}]")
_DENSE_SCRIPT = re.compile(f"[{_SYLLABLES}{_UNSPACED_LETTERS}]")
_DENSE_KEYWORD = re.compile(
    f"[{_SYLLABLES}]{{2}}|[{_UNSPACED_LETTERS}]{{5}}|[^\\s{_SYLLABLES}{_UNSPACED_LETTERS}]{{{_SHORTEST_KEYWORD},}}"
)
# A word that is worth quoting, or a few characters where spaces do not mark words.
WORD = f"[{_SYLLABLES}]{{2,4}}|[{_UNSPACED_LETTERS}]{{4,8}}|[^\\s\\d!-/:-@{_MARKS}{_HIRAGANA}{_SYLLABLES}]{{4,20}}"


def keywords(text: str) -> list[bytes]:
    """The words that carry a text's subject, in order, in lower case, and in UTF-8 so that they can be hashed.

    Where spaces do not mark words, a few characters stand for one.
    """
    if not text.isascii():
        text = _SEPARATORS.sub(" ", text)
    plain = text.lower().encode(errors="replace").translate(_PUNCTUATION_TO_SPACE)
    if plain.isascii():
        return [word for word in plain.split() if len(word) >= _SHORTEST_KEYWORD]
    text = plain.decode()
    if _DENSE_SCRIPT.search(text):
        return list(map(str.encode, _DENSE_KEYWORD.findall(text)))
    return [word.encode() for word in text.split() if len(word) >= _SHORTEST_KEYWORD]
