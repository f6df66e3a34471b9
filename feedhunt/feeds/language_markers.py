"""Letters and small words that identify a language for which langdetect has no profile."""

import re

# The first language that has one of the letters found wins, so each needs only those that later ones lack.
_LETTERS = {
    "latin": {"az": "ə", "mt": "ħ", "eo": "ĉĝĥĵŝŭ"},
    "cyrillic": {"tg": "ӣӯҷ", "kk": "ұ", "tt": "җә", "uz": "ҳқғ", "ky": "ң", "mn": "өү", "be": "ў", "sr": "ђћ"},
    "arabic": {"ps": "ټډړښږځڅ", "sd": "ٻڄڏٿ", "ug": "ۇۈۋڭ", "ku": "ڕڵێۆ"},
    "hebrew": {"yi": "װױײ"},
    "bengali": {"as": "ৰৱ"},
}
_WORDS = {
    "eu": "eta ez dira baina izan dute ere zen egin behar dago zuen oso dugu ditu beste baino hau bere edo gure",
    "gl": "unha unhas non máis tamén xa moi pola polo coa cando ao súa foi hai onde",
    "ga": "agus bhí sé ní ach atá leis níl freisin bhfuil seo raibh chun mé tá",
    "is": "að ekki við það fyrir með ég því hefur þegar þetta eftir þar einnig",
    "la": "quod sunt atque enim autem etiam esse quae neque ipsum quam erat nec quis",
    "uz": "bilan uchun edi lekin ham juda keyin emas kerak ushbu yoki hamda",
    "lb": "ass ech vun fir och nët gëtt ginn déi awer hunn",
    "sr": "је није који која које су ће као био од",
}
# Galician's small words are also Portuguese, Spanish or Italian, so one of these must be among them.
_REQUIRED = {"gl": {"unha", "unhas", "máis", "tamén", "moi", "súa"}, "sr": {"је", "није", "који", "која", "које"}}
_LEAST_WORDS = 3
_LANGUAGE_OF_WORD = {word: language for language, words in _WORDS.items() for word in words.split()}
_ANY_LETTER = {script: re.compile(f"[{''.join(table.values())}]") for script, table in _LETTERS.items()}


def language_by_markers(text: str, script: str) -> str:
    """The language that this lower-case text has the markers of, or ''."""
    return _by_letters(text, script) or _by_words(text)


def _by_letters(text: str, script: str) -> str:
    if text.isascii() or script not in _LETTERS:
        return ""
    found = _ANY_LETTER[script].findall(text)
    # One foreign name must not decide, nor a phonetic spelling in Latin letters.
    if len(found) < (max(3, len(text) / 80) if script == "latin" else max(1, len(text) / 150)):
        return ""
    return next(language for language, letters in _LETTERS[script].items() if set(letters).intersection(found))


def _by_words(text: str) -> str:
    found = _LANGUAGE_OF_WORD.keys() & text.split()
    if len(found) < _LEAST_WORDS:
        return ""
    for language in _WORDS:
        words = {word for word in found if _LANGUAGE_OF_WORD[word] == language}
        if len(words) >= _LEAST_WORDS and words & _REQUIRED.get(language, words):
            return language
    return ""
