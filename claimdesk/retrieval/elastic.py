"""The index on Elasticsearch 8 or 9, or on OpenSearch.

For the name `claimdesk-reports` the server holds:

    claimdesk-reports            alias of the index that answers searches
    claimdesk-reports.vN         an index
    claimdesk-reports.next       alias of an index being built, which gets every write as well
    claimdesk-reports.vN.load    its alias for the builder, gone once it is swapped in or dropped

Writes go only to aliases, with require_alias. Otherwise the server would answer a write to a lost
index by creating an empty one, and every earlier report would seem not to exist.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from claimdesk.domain import Document, Query, Unavailable
from claimdesk.retrieval import elastic_json, fields
from claimdesk.retrieval.connection import Connection, Missing
from claimdesk.retrieval.elastic_json import Json

BULK_CHARACTERS = 2_000_000
BULK_DOCUMENTS = 2_000


class ElasticIndex:
    def __init__(self, connection: Connection, alias: str, source: fields.Source) -> None:
        self._server = connection
        self._live = alias
        self._next = f"{alias}.next"
        self._source = source

    def add(self, documents: Iterable[Document]) -> None:
        for entries in _chunks(documents):
            self._write(entries, entries)
        self._once_built(self._refresh, self._live)

    def remove(self, ids: Sequence[str]) -> None:
        for start in range(0, len(ids), BULK_DOCUMENTS):
            chunk = ids[start : start + BULK_DOCUMENTS]
            self._write(dict.fromkeys(chunk), dict.fromkeys(chunk, elastic_json.TOMBSTONE))
        self._once_built(self._refresh, self._live)

    def search(self, queries: Sequence[Query]) -> list[list[str]]:
        return self._once_built(self._search, queries) if queries else []

    def count(self) -> int:
        path = f"/{self._live}/_count"
        reply = self._once_built(self._server.send, "POST", path, elastic_json.NOT_TOMBSTONES)
        self._server.check_complete(reply)
        return int(reply["count"])

    def rebuild(self, documents: Iterable[Document]) -> None:
        for index, aliases in self._indexes().items():
            if self._live not in aliases:  # an abandoned build, or one that this replaces
                self._server.send("DELETE", f"/{index}", accept=[404])
        index = f"{self._live}.v{time.time_ns()}"
        self._create(index)
        try:
            self._fill_and_swap(index, documents)
        except Missing:
            if self._holder(self._live) != index:
                raise Unavailable("Another `claimdesk reindex` has replaced this one.") from None

    def _once_built[T](self, action: Callable[..., T], *arguments: object) -> T:
        try:
            return action(*arguments)
        except Missing:
            self._build_missing()
            return action(*arguments)

    def _build_missing(self) -> None:
        """Join the build under way, or start one. Builders repeat work, but none can get stuck."""
        if not self._holder(self._next, self._live):
            # Processes that start together choose the same name, and one of them creates it.
            self._create(f"{self._live}.v0", accept=[400])
        if index := self._holder(self._next):
            with suppress(Missing):  # another builder finished first
                self._fill_and_swap(index, self._source())

    def _create(self, index: str, accept: Collection[int] = ()) -> None:
        aliases: Json = {self._next: {}, f"{index}.load": {}}
        self._server.send("PUT", f"/{index}", {**elastic_json.INDEX, "aliases": aliases}, accept)

    def _fill_and_swap(self, index: str, documents: Iterable[Document]) -> None:
        loading = f"{index}.load"
        for entries in _chunks(documents):
            # "create" yields, with a 409, to anything newer that was written meanwhile.
            self._bulk(loading, entries, action="create")
        self._refresh(loading)
        actions: list[Json] = [
            {"remove": {"index": index, "alias": loading, "must_exist": True}},
            {"remove": {"index": index, "alias": self._next}},
            {"add": {"index": index, "alias": self._live}},
        ]
        if (old := self._holder(self._live)) not in (None, index):
            actions.append({"remove_index": {"index": old}})
        self._server.send("POST", "/_aliases", {"actions": actions})

    def _indexes(self) -> dict[str, Collection[str]]:
        reply = self._server.send("GET", f"/{self._live}.v*/_alias")
        return {index: details["aliases"] for index, details in reply.items()}

    def _holder(self, *aliases: str) -> str | None:
        held = self._indexes().items()
        return next((index for index, names in held if any(a in names for a in aliases)), None)

    def _write(self, to_live: Json, to_next: Json) -> None:
        # In this order, the new index gets the write whenever the swap happens.
        if self._holder(self._next):
            with suppress(Missing):
                self._bulk(self._next, to_next)
        self._once_built(self._bulk, self._live, to_live)

    def _bulk(self, alias: str, entries: Json, action: str = "index") -> None:
        """Write each id's entry, or delete the id where its entry is None."""
        lines: list[Json] = []
        for id_, entry in entries.items():
            target = {"_id": elastic_json.key(id_)}
            lines += [{"delete": target}] if entry is None else [{action: target}, entry]
        reply = self._server.send("POST", f"/{alias}/_bulk?require_alias=true", lines)
        for item in reply["items"]:
            [outcome] = item.values()
            if "error" in outcome:
                self._server.check(outcome["status"], outcome, [409] if action == "create" else [])

    def _refresh(self, alias: str) -> None:
        self._server.check_complete(self._server.send("POST", f"/{alias}/_refresh"))

    def _search(self, queries: Sequence[Query]) -> list[list[str]]:
        lines = [line for query in queries for line in ({}, elastic_json.search(query))]
        replies = self._server.send("POST", f"/{self._live}/_msearch", lines)["responses"]
        for reply in replies:
            if "error" in reply:
                self._server.check(reply.get("status", 500), reply)
            self._server.check_complete(reply)
        return [elastic_json.found_ids(reply) for reply in replies]


def _chunks(documents: Iterable[Document]) -> Iterator[Json]:
    entries: Json = {}
    characters = 0
    for document in documents:
        entries[document.id] = elastic_json.entry(document)
        characters += len(document.text)
        if characters >= BULK_CHARACTERS or len(entries) >= BULK_DOCUMENTS:
            yield entries
            entries, characters = {}, 0
    if entries:
        yield entries
