"""Text out of HTML."""

import html
import re
from typing import Any

lazy import lxml.html

BLOCK_TAGS = "p|div|br|li|ul|ol|h[1-6]|tr|table|blockquote|figure|figcaption|section|article|pre|hr"
PHRASE_TAGS = "a|b|i|u|s|em|strong|span|font|sup|sub|small|mark|code|cite|q|abbr|time"
# Only real tag names count, so that "x<y and y>z" in a claim stays whole.
INLINE_TAGS = f"{PHRASE_TAGS}|img|t[dh]|thead|tbody"
ATTRIBUTES = r"(?:\s++[\w:-]++\s*+=[^<>]*+)?\s*+/?>"
BLOCK = re.compile(rf"</?(?:{BLOCK_TAGS}){ATTRIBUTES}", re.IGNORECASE)
INLINE = re.compile(rf"</?(?:{INLINE_TAGS}){ATTRIBUTES}", re.IGNORECASE)
# Without its semicolon, the "&copy" of a URL's query would become a character.
ENTITY = re.compile(r"&(?:amp;)?#?\w{1,32};")
RAISED_NUMBER = re.compile(r"<sup(?:\s[^<>]*+)?>((?:<a\s[^<>]*+>)?)([-−]?\d+)(?=<)", re.IGNORECASE)
RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def _with_raised_numbers(markup: str) -> str:
    """Without its tag, a power or a footnote's number would join the number before it."""
    return RAISED_NUMBER.sub(lambda match: f"<sup>{match[1]}{match[2].translate(RAISED)}", markup)


def unescape(text: str) -> str:
    """Turn entities into characters. Publishers often escape them twice."""
    return ENTITY.sub(lambda match: html.unescape(match[0].replace("&amp;", "&")), text)


def plain_line(markup: str) -> str:
    """Return a headline or a claim that may hold tags and entities as one line of text."""
    text = INLINE.sub("", BLOCK.sub(" ", _with_raised_numbers(markup)))
    return " ".join(unescape(text).split())


def parse_html(markup: str) -> Any:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # The added element keeps an empty page from being a parser error.
    content = _with_raised_numbers(markup).encode(errors="replace") + b"<p>"
    return lxml.html.document_fromstring(content, parser=parser)


def paragraphs(markup: str) -> str:
    """Return all the text of an HTML fragment, with a blank line between its blocks."""
    tree = parse_html(markup)
    for element in list(tree.iter("script", "style", "head")):
        element.drop_tree()
    for element in tree.iter():
        for part in ("text", "tail"):
            if text := getattr(element, part):
                setattr(element, part, re.sub(r"[\s\x00-\x1f\ufffe\uffff]+", " ", text))
    for element in tree.iter(*BLOCK_TAGS.replace("h[1-6]", "h1|h2|h3|h4|h5|h6").split("|")):
        element.text = "\n" + (element.text or "")
        element.tail = "\n" + (element.tail or "")
    for element in tree.iter("td", "th"):
        element.tail = " " + (element.tail or "")
    lines = (" ".join(line.split()) for line in tree.text_content().split("\n"))
    return "\n\n".join(line for line in lines if line)
