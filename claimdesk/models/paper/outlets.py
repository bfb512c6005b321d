"""ExClaim's filter, which drops each paragraph that cites a popular news outlet."""

import re

# The paper names "the top 30 most popular news platforms" and gives no list; this one is ours.
OUTLETS = (
    "ABC News", "Associated Press", "Axios", "BBC", "Bloomberg News", "Breitbart",
    "Business Insider", "BuzzFeed", "CBS", "CNBC", "CNN", "Daily Mail", "Forbes", "Fox News",
    "[Tt]he Guardian", "The Hill", "HuffPost|Huffington Post", "Los Angeles Times", "MSNBC", "NBC",
    "New York Post", "New York Times", "Newsweek", "NPR|National Public Radio",
    "Politico|POLITICO", "Reuters", "USA Today|USA TODAY", "Wall Street Journal",
    "Washington Post", "Yahoo News",
)  # fmt: skip

_OUTLET = re.compile(rf"\b({'|'.join(OUTLETS)})\b")
_PARAGRAPH = re.compile(r"[^\r\n]+")


def blank_outlet_paragraphs(text: str) -> str:
    """Replace those paragraphs with spaces, so that the rest keeps its offsets."""
    return _PARAGRAPH.sub(lambda p: " " * len(p[0]) if _OUTLET.search(p[0]) else p[0], text)
