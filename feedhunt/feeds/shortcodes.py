"""Sets aside the shortcodes that a blog's software left unexpanded: [caption id="7"], [/b], {{< figure >}}."""

import re

from feedhunt.feeds.text import one_line

_SHORTCODE = re.compile(
    r"\[(?P<slash>/?)(?P<name>[a-z][\w-]{0,40}+)(?P<rest>[ =][^\[\]\n]{0,3000}+|/?)\](?!\()"
    r"|\{\{[<%] ?/?\w[^{}\n]{0,1000}+\}\}|\{%-? ?\w[^{}\n]{0,1000}+\}"
)
_QUOTES = '"“”″'
_SETTINGS = re.compile(rf"(?: ++[\w-]++=(?:[{_QUOTES}][^{_QUOTES}]*+[{_QUOTES}]|['‘’][^'‘’′]*+['‘’′]))++ ?/?")
# Those that are known without an end tag or quoted settings.
_KNOWN = re.compile(
    r"(?:youtube|vimeo|gist|soundcloud|audio|video|tweet|googlevideo|slideshare|wpvideo)[ =]\S*[/=\d]\S*+.*"
    r"|(?:vc|et_pb|fusion|su|wpforms|contact-form|gallery|nggallery|ngg|table|embed|caption)(?:[_-]\S*| \w+=.*)"
)
_WORDS_INSIDE = re.compile(rf" (?:caption|title|alt|heading)=[{_QUOTES}]([^{_QUOTES}]++)")
_ALONE = frozenset({"[gallery]", "[toc]", "[contact-form]", "[playlist]"})


def without_shortcodes(text: str, prose: str) -> tuple[str, str]:
    """Move the shortcodes to a last line of boilerplate, leaving their captions in the text.

    Only those in `prose` count, so that one shown as code stays where it is.
    """
    if not (("[" in prose or "{" in prose) and (found := list(_SHORTCODE.finditer(prose)))):
        return text, prose
    closed = {code["name"] for code in found if code["slash"]}
    written = [code[0] for code in found if _is_shortcode(code, closed)]
    if not (codes := set(written)):
        return text, prose

    def remove(code: re.Match[str]) -> str:
        return f" {' '.join(_WORDS_INSIDE.findall(code[0]))} " if code[0] in codes else code[0]

    lines = (("\t" * line.startswith("\t"), one_line(_SHORTCODE.sub(remove, line))) for line in text.split("\n"))
    kept = [tab + line for tab, line in lines if line]
    return "\n".join([*kept, "\t" + one_line(" ".join(written))]), _SHORTCODE.sub(remove, prose)


def _is_shortcode(code: re.Match[str], closed: set[str]) -> bool:
    if not code["name"] or code["name"] in closed:
        return True
    return code[0] in _ALONE or bool(_SETTINGS.fullmatch(code["rest"]) or _KNOWN.fullmatch(code["name"] + code["rest"]))
