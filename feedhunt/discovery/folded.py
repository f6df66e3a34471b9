"""Puts in view the text that a browser shows only once scripts have run, or after a click."""

import re
from itertools import islice
from typing import Any, TypeAlias

from lxml import etree

Element: TypeAlias = Any  # lxml ships no types

_LONGEST_PLACEHOLDER = 80
_MOST_CHILDREN = 4  # of a heading
_SHORTEST_QUESTION = 3  # words
# React streams a part of a page as <div hidden id="S:1">, for the place of <template id="B:1"> or "P:1".
_STREAMED_ID = re.compile(r"(.*)S:([0-9a-f]+)")
_LOADING = re.compile(r"\W*+\Z|.*(?:loading|please wait|(?:\.\.\.|…)\Z)", re.IGNORECASE)
_TEXT = etree.XPath("normalize-space()")
_HIDDEN = etree.XPath("//@hidden/..")


def unfold(page: Element) -> None:
    for template in page.iter("template"):
        if "shadowrootmode" in template.attrib or "shadowroot" in template.attrib:
            template.tag = "div"
    panels = _keep_questions(page)
    for box in page.iter("div", "section", "dd", "p") if panels else ():
        if box.get("id") in panels:
            _show(box)
    if hidden := _HIDDEN(page):
        _move_streamed_parts(page, hidden)
        _replace_placeholder(page, hidden)
        for box in hidden:
            if box.get("hidden") == "until-found" or box.get("role") == "tabpanel":
                _show(box)


def _show(box: Element) -> None:
    for name in ("hidden", "style"):
        box.attrib.pop(name, None)


def _keep_questions(page: Element) -> set[str]:
    """Turn the buttons that are an accordion's headings into text. Returns the ids of the panels that they open."""
    panels = set()
    for button in page.iter("button"):
        is_heading = next(button.iterancestors("h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary"), None) is not None
        opens = "aria-expanded" in button.attrib or re.search("accordion|faq|collaps", button.get("class", ""))
        if not (is_heading or opens):
            continue
        words = _TEXT(button)
        is_whole_heading = is_heading and _is_most_of_parent(button, words)
        if is_whole_heading or (opens and (len(words.split()) >= _SHORTEST_QUESTION or words.endswith(("?", "？")))):
            panels.update(button.get("aria-controls", "").split())
            button.tag = "div"
            button.attrib.clear()
    return panels


def _is_most_of_parent(button: Element, words: str) -> bool:
    parent = button.getparent()
    return next(islice(parent, _MOST_CHILDREN, None), None) is None and 2 * len(words) > len(_TEXT(parent))


def _move_streamed_parts(page: Element, hidden: list[Element]) -> None:
    slots = {template.get("id"): template for template in page.iter("template")}
    for part in hidden:
        streamed = _STREAMED_ID.fullmatch(part.get("id", ""))
        for name in (f"{streamed[1]}{kind}:{streamed[2]}" for kind in "BP") if streamed else ():
            if (slot := slots.pop(name, None)) is not None and part not in slot.iterancestors():
                _show(part)
                part.tail = None
                slot.addprevious(part)


def _replace_placeholder(page: Element, hidden: list[Element]) -> None:
    """Where <main> says only that it is loading, its content is the longest of the hidden boxes."""
    main = next(page.iter("main"), None)
    if main is None or len(words := _TEXT(main)) > _LONGEST_PLACEHOLDER or not _LOADING.match(words):
        return
    around = {main, *main.iterancestors()}
    boxes = [box for box in hidden if box not in around and next(box.iter("p", "article", "h1"), None) is not None]
    content = max(boxes, key=lambda box: len(_TEXT(box)), default=None)
    if content is not None and len(_TEXT(content)) > len(words):
        main.clear(keep_tail=True)
        _show(content)
        content.tail = None
        main.append(content)
