"""What an HTML element is for, judged by its tag, class and style. `visible.py` acts on the answer."""

import re
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    HIDDEN = auto()
    """Not part of the text, as a formula's second form or the name of an icon."""
    READING = auto()
    """Ruby text, which goes after the text so that it splits no word."""
    SPOKEN_LABEL = auto()
    """For screen readers. It goes after the text, as boilerplate."""
    SEPARATE = auto()
    """Its words never run on into those beside it: a sidenote, a label, a correction."""
    LINE = auto()
    LINE_NUMBERS = auto()
    """Hidden, if it holds only numbers."""
    CODE = auto()
    QUOTATION = auto()
    CELL = auto()
    SUPERSCRIPT = auto()
    NOTE_LINK = auto()
    SECTION_LINK = auto()
    FORMULA = auto()
    TEX = auto()
    """A script that holds a formula for MathJax."""
    DRAWN_FORMULA = auto()
    """Hidden, if the formula also came as MathML."""
    BOILERPLATE = auto()
    """Share buttons, sign-up forms, lists of related posts and the like."""


_TAGS = {
    Role.HIDDEN: "rp annotation-xml",
    Role.READING: "rt",
    Role.SEPARATE: "label input select textarea output time cite q del ins s strike kbd svg text desc object embed "
    "noscript mtd mtext",
    Role.LINE: "legend hgroup dialog menu search",
    Role.CODE: "code samp tt",
    Role.QUOTATION: "blockquote",
    Role.CELL: "td",
    Role.SUPERSCRIPT: "sup",
    Role.FORMULA: "math",
    Role.BOILERPLATE: "audio video",  # their text is for browsers that cannot play them
}
TAG_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}

# Each is searched for in the lower-case class names, with a space before and after each name.
_CLASSES = {
    Role.SPOKEN_LABEL: r"[ -](?:sr-only|screen-reader-(?:text|only)|visually-?hidden|assistive-text) ",
    Role.HIDDEN: r" (?:mathjax_preview|mjx_assistive_mathml|material-(?:icons|symbols)\S*) ",
    Role.DRAWN_FORMULA: r" katex-html ",
    Role.LINE_NUMBERS: r"gutter|line[-_]?n[oru]|[ -](?:lnt?|lnum|lnlinks|nums?|ln-numbers) | gl ",
    Role.BOILERPLATE: r"[ _-](?:share|sharing|sharedaddy|addtoany|addthis|a2a|sociable|feedflare|yarpp)[ _-]"
    r"|relatedposts|related[-_](?:posts|articles|entries)| (?:crp_|mf-)related |social-(?:button|icons|links)"
    r"|[ -](?:more-link|read-?more|copy-(?:code|button|btn)|code-copy)(?:-button)? "
    r"| (?:subscription-widget\S*|subscribe-widget|kg-signup-card|wp-block-jetpack-subscriptions|mc4wp-form"
    r"|mc-field-group|medium-feed-link|image-link-expand) ",
    Role.LINE: r" (?:line|(?:code|token|highlight|ec|cm|grvsc)-line|giallo-l) ",
    Role.SEPARATE: r"note|spoiler|tooltip|popover|badge|caption|credit|[ _-](?:label|pill|chip|d-block)[ _-]",
}
_CLASS_PATTERNS = {role: re.compile(pattern) for role, pattern in _CLASSES.items()}
# These say what a post is filed under or what a layout has, not what an element is.
NOT_A_NAME = re.compile(r"(?<!\S)(?:tag|category|has|with|no|language)-\S+")
_NOTE_TARGET = re.compile(r"#.{0,30}?(?:fn|ftn|edn|note|cite)", re.IGNORECASE)
_MAX_CHARS = 300


@lru_cache(maxsize=4096)
def role_of_class(names: str) -> Role | None:
    names = f" {NOT_A_NAME.sub('', names[:_MAX_CHARS].lower())} "
    return next((role for role, pattern in _CLASS_PATTERNS.items() if pattern.search(names)), None)


@lru_cache(maxsize=1024)
def role_of_style(style: str) -> Role | None:
    style = style.replace(" ", "")
    if "user-select:none" in style:
        return Role.LINE_NUMBERS
    return Role.SEPARATE if "display:block" in style or "display:none" in style else None


def role_of_link(href: str, role: Role | None) -> Role:
    """The role of a link that has a fragment, given that of its class."""
    if role is None:
        return Role.NOTE_LINK if _NOTE_TARGET.match(href, href.find("#")) else Role.SECTION_LINK
    return Role.NOTE_LINK if role is Role.SEPARATE else role
