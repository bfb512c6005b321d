"""Template filters."""

import datetime as dt
import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from claimdesk.services.citations import replace_citations
from claimdesk.services.documents import host_of


def label(value: str | None) -> str:
    return (value or "").replace("_", " ").capitalize()


def percent(share: float) -> str:
    """Never 100%, since no model is certain."""
    return f"{min(share, 0.99):.0%}"


def day(value: dt.date) -> str:
    return f"{value.day} {value:%b %Y}"


def moment(value: dt.datetime) -> str:
    return f"{day(value)}, {value:%H:%M} UTC"


def iso_day(value: str) -> str:
    return day(dt.date.fromisoformat(value))


def iso_moment(value: str) -> str:
    return moment(dt.datetime.fromisoformat(value))


def duration(seconds: float) -> str:
    units = (("day", 86_400), ("hour", 3_600), ("minute", 60))
    unit, size = next((pair for pair in units if seconds >= 1.5 * pair[1]), ("second", 1))
    count = round(seconds / size)
    return f"{count} {unit}{'' if count == 1 else 's'}"


def web_url(url: str | None) -> str | None:
    """The URL if it is safe to link to. Others, such as javascript:, stay text."""
    return url if url and re.match(r"https?://", url, re.IGNORECASE) else None


def cited(rationale: str, numbers: Iterable[int]) -> Markup:
    """The rationale, with each [n] a link to its span."""
    links = {n: f'<a class="citation" href="#span-{n}">[{n}]</a>' for n in numbers}
    return Markup(replace_citations(str(escape(rationale)), lambda n: links.get(n, f"[{n}]")))


def verbatim(text: str) -> Markup:
    """Escape text, keeping each carriage return, which an HTML parser would drop."""
    return Markup(str(escape(text)).replace("\r", "&#13;"))


FILTERS = {
    function.__name__: function
    for function in (
        label,
        percent,
        day,
        moment,
        web_url,
        cited,
        verbatim,
        host_of,
        iso_day,
        iso_moment,
        duration,
    )
}
