"""Files that hold one report: text, Markdown, web pages and PDF."""

import re
import threading
from pathlib import PurePath
from typing import Any

lazy import lxml.etree
lazy import pypdfium2
lazy import trafilatura
lazy from markdown_it import MarkdownIt

from claimdesk.domain import InputError
from claimdesk.intake.files import File, Format
from claimdesk.intake.limits import (
    MAX_LABEL_CHARACTERS,
    MAX_MARKUP_BYTES,
    MAX_PDF_BYTES,
    MAX_REPORT_CHARACTERS,
)
from claimdesk.intake.markup import PHRASE_TAGS, paragraphs, parse_html, plain_line
from claimdesk.intake.values import UNDECODED_MARK

FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(\w+:.*?)\r?\n---[ \t]*\r?\n", re.DOTALL)
FRONT_MATTER_FIELD = re.compile(r"^(title|date|published|url):(.*)$", re.MULTILINE | re.IGNORECASE)
# A page or a short line that ends here would cut a sentence, such as after its "not".
MID_SENTENCE = re.compile(r"(?<=[\w,;%])\n\n(?=[a-z])")
# PDFium is not thread-safe.
PDF_LOCK = threading.Lock()


def document_fields(file: File, url: str | None) -> dict[str, Any]:
    if file.format is Format.PDF:
        fields = _pdf(file)
    elif file.format is Format.HTML:
        fields = _page(file.read_text(MAX_MARKUP_BYTES), url)
    elif file.format is Format.MARKDOWN:
        fields = _markdown(file.read_text(MAX_REPORT_CHARACTERS))
    else:
        fields = {"text": file.read_text(MAX_REPORT_CHARACTERS)}
    if not fields["text"].strip():
        hint = " A scan needs text recognition (OCR) first." if file.format is Format.PDF else ""
        raise InputError(f"{file.name} holds no text.{hint}")
    title = fields.get("title") or PurePath(file.name.removesuffix(".gz")).stem
    return fields | {"title": title[:MAX_LABEL_CHARACTERS], "url": url or fields.get("url")}


def _page(markup: str, url: str | None) -> dict[str, Any]:
    # A page with a stray byte is not the user's to correct.
    tree = parse_html(markup.replace("\0", "").replace(UNDECODED_MARK, "\ufffd"))
    # The extensive search would take any year in the text for the date of publication.
    about = trafilatura.extract_metadata(
        tree, default_url=url, date_config={"extensive_search": False, "original_date": True}
    )
    # On a short page trafilatura falls back to all the text, menus included.
    for menu in tree.xpath("//body//nav | //body//footer | //body//*[@role='navigation']"):
        menu.drop_tree()
    # There it also starts a paragraph at each tag, which would part a "not" from its sentence.
    for block in list(tree.iter("p", "div", "li", "td")):
        if block.xpath("text()[normalize-space()] and not(p or div or ul or ol or table)"):
            lxml.etree.strip_tags(block, *PHRASE_TAGS.split("|"))
    text = trafilatura.extract(tree, url=url, include_comments=False) or ""
    return {
        "text": "\n\n".join(line for line in text.splitlines() if line.strip()),
        "title": about.title,
        "url": about.url,
        "published": about.date,
    }


def _markdown(source: str) -> dict[str, Any]:
    fields = {}
    if match := FRONT_MATTER.match(source):
        source = source[match.end() :]
        for name, value in FRONT_MATTER_FIELD.findall(match[1]):
            fields[name.lower()] = value.strip().strip("\"'")
    markup = MarkdownIt().enable("table").render(source.replace("\0", ""))
    if heading := re.match(r"<h\d>(.*?)</h\d>", markup):
        fields.setdefault("title", plain_line(heading[1]))
    return fields | {"text": paragraphs(markup)}


def _pdf(file: File) -> dict[str, Any]:
    content = file.read_bytes(MAX_PDF_BYTES)
    pages, size = [], 0
    try:
        with PDF_LOCK, pypdfium2.PdfDocument(content) as pdf:
            about = pdf.get_metadata_dict()
            for page in pdf:
                pages.append(_unwrap(page.get_textpage().get_text_range()))
                page.close()
                size += len(pages[-1])
                if size > MAX_REPORT_CHARACTERS:
                    break
    except pypdfium2.PdfiumError:
        raise InputError(f"{file.name} is a damaged or password-protected PDF.") from None
    created = re.match(r"(?:D:)?(\d{8})", about.get("CreationDate", ""))
    return {
        "text": MID_SENTENCE.sub(" ", "\n\n".join(page for page in pages if page)),
        "title": about.get("Title", "").strip(),
        "published": created[1] if created else None,
    }


def _unwrap(page: str) -> str:
    """Join printed lines into paragraphs; a line well short of the margin ends one."""
    # PDFium marks a hyphen at the end of a line with one of these.
    lines = [line.strip() for line in re.sub("[\x02\ufffe]", "", page).splitlines()]
    margin = sorted(map(len, lines))[len(lines) * 3 // 4] if lines else 0
    return "".join(line + ("\n\n" if len(line) < 0.7 * margin else " ") for line in lines).strip()
