"""The ISO 639-1 codes, and the other ways in which people name a language."""

# ruff: noqa: SIM905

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


def language_code(tag: str) -> str:
    """The ISO 639-1 code for a tag such as "en-US" or "pt_BR", or ''."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0].partition(",")[0]
    code = _ALIASES.get(code, code)
    return code if code in _ISO_639_1 else ""
