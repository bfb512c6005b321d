"""Our index, documents and queries in the JSON that Elasticsearch and OpenSearch share."""

from typing import Any

from claimdesk.domain import Document, Query
from claimdesk.retrieval import fields

Json = dict[str, Any]

# The same steps as the embedded index's analyzer.
_STEPS = ["short", "lowercase", "asciifolding", "stop", "possessive", "porter2"]

INDEX: Json = {
    "settings": {
        # One shard keeps word frequencies, and so the ranking, exact.
        "number_of_shards": 1,
        "auto_expand_replicas": "0-1",
        "analysis": {
            "tokenizer": {"words": {"type": "pattern", "pattern": r"[^\p{IsAlphabetic}\p{N}]+"}},
            "filter": {
                "short": {"type": "length", "max": fields.MAX_TERM_LENGTH - 1},
                "possessive": {"type": "stop", "stopwords": ["s"]},
                "porter2": {"type": "stemmer", "language": "porter2"},
                "capped": {"type": "limit", "max_token_count": fields.MAX_QUERY_TERMS},
            },
            "analyzer": {
                "document": {"type": "custom", "tokenizer": "words", "filter": _STEPS},
                "query": {
                    "type": "custom",
                    "tokenizer": "words",
                    "filter": [*_STEPS, "unique", "capped"],
                },
            },
        },
    },
    "mappings": {
        "dynamic": "strict",
        "properties": {
            "id": {"type": "keyword"},
            # Nested passages are scored apart, and written and deleted with their document.
            "passages": {
                "type": "nested",
                "properties": {
                    "body": {
                        "type": "text",
                        "analyzer": "document",
                        "search_analyzer": "query",
                        "index_options": "freqs",
                    },
                },
            },
            "domains": {"type": "keyword"},
            "day": {"type": "integer"},
        },
    },
}

# Takes a removed document's place in an index being built, so that the build cannot bring it back.
TOMBSTONE: Json = {}
NOT_TOMBSTONES: Json = {"query": {"exists": {"field": "id"}}}


def key(id_: str) -> str:
    """Return the server's _id, which is limited to fewer bytes than our ids can take."""
    return fields.digest(id_, 16).hex()


def entry(document: Document) -> Json:
    return {
        "id": document.id,
        "passages": [{"body": passage} for passage in fields.passages(document)],
        "domains": fields.domains(document),
        "day": fields.day(document),
    }


def search(query: Query) -> Json:
    excluded: list[Json] = []
    if query.published_by:
        excluded.append({"range": {"day": {"gt": query.published_by.toordinal()}}})
    if query.blocked_domains:
        blocked = [fields.domain_key(domain) for domain in query.blocked_domains]
        excluded.append({"terms": {"domains": blocked}})
    words = {"match": {"passages.body": query.text}}
    best_passage = {"nested": {"path": "passages", "query": words, "score_mode": "max"}}
    return {
        "query": {"bool": {"must": best_passage, "must_not": excluded}},
        "size": query.limit,
        "track_total_hits": False,
        # Reading ids from their column spares unpacking each hit's whole text.
        "stored_fields": "_none_",
        "docvalue_fields": ["id"],
    }


def found_ids(reply: Json) -> list[str]:
    return [hit["fields"]["id"][0] for hit in reply["hits"]["hits"]]
