"""Looks a claim up on Wikipedia or a SearXNG instance. Failures raise InputError."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from claimdesk.domain import InputError, Report
from claimdesk.intake.dates import certain_date
from claimdesk.intake.fetch import FetchError, GuardedSession, body, get, retry_after
from claimdesk.intake.limits import MAX_MARKUP_BYTES, MAX_REPORT_CHARACTERS
from claimdesk.intake.linked_pages import fetch_page
from claimdesk.intake.reports import stable_id
from claimdesk.intake.urls import is_url, without_password
from claimdesk.intake.values import storable_text

REQUEST_SECONDS = 8
# Wikipedia's search refuses a longer query.
MAX_QUERY_CHARACTERS = 300
COMMON_WORD = re.compile(
    "a|an|and|are|as|at|be|been|by|for|from|had|has|have|he|her|his|in|is|it|its|of|on|or|s|said|"
    "says|she|that|the|their|they|this|to|was|were|which|who|will|with"
)
BACK_MATTER = re.compile(r"\n== (See also|Notes|References|Further reading|External links) ==")
HEADING = re.compile(r"^=+ .* =+$", re.MULTILINE)


class Hit(NamedTuple):
    # The id under which its report is stored, so that a known page is not fetched again.
    id: str
    url: str
    title: str
    published: str | None = None


class Wikipedia:
    name = "Wikipedia"

    def __init__(self, session: GuardedSession, api_url: str) -> None:
        self.session = session
        self.api_url = api_url

    def search(self, claim: str, limit: int) -> list[Hit]:
        # By default every word must match, which a whole claim seldom does.
        query = _query([word for word in _words(claim) if not COMMON_WORD.fullmatch(word)], " OR ")
        if not query:
            return []
        pages = self._pages(
            generator="search",
            gsrsearch=query,
            gsrlimit=limit,
            gsrnamespace=0,
            prop="info",
            inprop="url",
        )
        pages.sort(key=lambda page: page.get("index", 0))
        return [
            Hit(stable_id(page["fullurl"]), page["fullurl"], page["title"])
            for page in pages
            if "fullurl" in page and "title" in page
        ]

    def read(self, hit: Hit) -> Report | None:
        # The API gives the whole text of only one article for each request.
        pages = self._pages(
            titles=hit.title,
            prop="extracts|revisions",
            rvprop="timestamp",
            explaintext=1,
            exsectionformat="wiki",
        )
        page = pages[0] if pages else {}
        article = HEADING.sub("", BACK_MATTER.split(page.get("extract", ""))[0])
        text = storable_text(re.sub(r"\s*\n\s*", "\n\n", article[:MAX_REPORT_CHARACTERS]).strip())
        if not text:
            return None
        # The text is as old as its last edit, not as old as the article.
        edited = certain_date((page.get("revisions") or [{}])[0].get("timestamp"))
        return Report(hit.id, text, hit.title, hit.url, edited)

    def _pages(self, **params: Any) -> list[dict[str, Any]]:
        common = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        reply, wait = _get_json(self.session, self.api_url, common | params)
        # MediaWiki reports its errors with HTTP 200.
        if isinstance(error := reply.get("error"), dict):
            raise FetchError(f"Wikipedia answered: {str(error.get('info'))[:200]}", 200, wait)
        return list(reply.get("query", {}).get("pages", []))


class Searxng:
    name = "SearXNG"

    def __init__(self, instance: GuardedSession, web: GuardedSession, url: str) -> None:
        """The instance may be on a private network; the pages that it finds may not."""
        self.instance = instance
        self.web = web
        self.url = url.rstrip("/").removesuffix("/search") + "/search"

    def search(self, claim: str, limit: int) -> list[Hit]:
        # Punctuation is left out, because !bang and :language are commands to SearXNG.
        query = _query(_words(claim), " ")
        if not query:
            return []
        params = {"q": query, "format": "json", "language": "en", "pageno": 1}
        try:
            reply, _ = _get_json(self.instance, self.url, params)
        except FetchError as error:
            if error.status == 403:
                raise FetchError(
                    f"{error} Add json to search.formats in its settings.yml."
                ) from None
            raise
        results = reply.get("results") or []
        if not results and reply.get("unresponsive_engines"):
            raise FetchError("The search engines behind SearXNG did not answer.")
        return [
            Hit(stable_id(url), url, result.get("title") or "", result.get("publishedDate"))
            for result in results
            if is_url(url := str(result.get("url")))
        ][:limit]

    def read(self, hit: Hit) -> Report | None:
        """Fetch the page itself, since a snippet can stop just before the word "false"."""
        try:
            report = fetch_page(self.web, hit.url, REQUEST_SECONDS)
        except InputError:
            # One site's paywall is no fault of the instance.
            return None
        return replace(report, id=hit.id, published=report.published or certain_date(hit.published))


def _words(claim: str) -> list[str]:
    return re.findall(r"\d+(?:[.,]\d+)+|\w+", claim.lower())


def _query(words: list[str], joint: str) -> str:
    query = ""
    for word in dict.fromkeys(words):
        longer = f"{query}{joint}{word}" if query else word
        if len(longer) <= MAX_QUERY_CHARACTERS:
            query = longer
    return query


def _get_json(
    session: GuardedSession, url: str, params: Mapping[str, Any]
) -> tuple[dict[str, Any], float]:
    """Return the reply, and how many seconds it asks us to wait."""
    with get(session, url, REQUEST_SECONDS, params=params) as response:
        content = b"".join(body(response, MAX_MARKUP_BYTES))
    try:
        reply = json.loads(content)
    except ValueError, RecursionError:
        reply = None
    if not isinstance(reply, dict):
        raise FetchError(f"{without_password(url)} did not answer in JSON.")
    return reply, retry_after(response)
