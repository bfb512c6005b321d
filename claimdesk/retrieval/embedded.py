"""The embedded index: tantivy files in a folder that several processes share."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tantivy
from filelock import FileLock
from tantivy import Filter, Occur

from claimdesk.domain import Document, Query, Unavailable
from claimdesk.retrieval import fields

WRITER_BYTES = 64_000_000
# Passages fetched for each document wanted, and the step when a few long documents hold them all.
WIDENING = 8

ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(fields.MAX_TERM_LENGTH))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stopword("english"))
    # The tokenizer leaves a possessive's ending behind as a word.
    .filter(Filter.custom_stopword(["s"]))
    .filter(Filter.stemmer("english"))
    .build()
)


def _schema() -> tantivy.Schema:
    """Each entry is a passage, and repeats its document's other fields."""
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    # The id as a number, which is far quicker to read.
    builder.add_unsigned_field("owner", fast=True)
    builder.add_boolean_field("first", indexed=True)
    builder.add_text_field("body", tokenizer_name="english", index_option="freq")
    builder.add_text_field("domains", tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("day", indexed=True, fast=True)
    return builder.build()


SCHEMA = _schema()


class EmbeddedIndex:
    def __init__(self, folder: Path, source: fields.Source) -> None:
        self._folder = folder
        self._source = source
        # Written after a build's commit, so that a killed first build is not taken for an index.
        # A change of schema takes a new name, so that older indexes are built again.
        self._built = folder / "built-2"
        self._lock = FileLock(folder.with_suffix(".lock"))

    def add(self, documents: Iterable[Document]) -> None:
        self._build_if_missing()
        with self._writer() as writer:
            _write(writer, documents)

    def remove(self, ids: Sequence[str]) -> None:
        self._build_if_missing()
        with self._writer() as writer:
            for id_ in ids:
                writer.delete_documents_by_term("id", id_)

    def search(self, queries: Sequence[Query]) -> list[list[str]]:
        self._build_if_missing()
        with self._file_errors():
            searcher = self._open().searcher()
            return [_best_documents(searcher, query) for query in queries]

    def count(self) -> int:
        self._build_if_missing()
        with self._file_errors():
            first_passages = tantivy.Query.term_query(SCHEMA, "first", True, "basic")
            found = self._open().searcher().search(first_passages, 1)
            return int(found.count)  # type: ignore[attr-defined]  # missing from tantivy's stubs

    def rebuild(self, documents: Iterable[Document]) -> None:
        # Other writers wait for the lock and land afterwards. Searches see the last commit.
        with self._lock:
            if not self._is_readable():
                shutil.rmtree(self._folder, ignore_errors=True)
                with self._file_errors():
                    self._folder.mkdir(parents=True)
                    tantivy.Index(SCHEMA, str(self._folder))
            with self._writer() as writer:
                writer.delete_documents_by_query(tantivy.Query.all_query())
                _write(writer, documents)
            self._built.touch()

    def _build_if_missing(self) -> None:
        if not self._built.exists():
            with self._lock:
                if not self._built.exists():
                    self.rebuild(self._source())

    def _is_readable(self) -> bool:
        try:
            return self._open().schema == SCHEMA
        except ValueError:
            return False

    def _open(self) -> tantivy.Index:
        """Open the files anew, which is quick and shows every other process's commits."""
        return tantivy.Index.open(str(self._folder))

    @contextmanager
    def _writer(self) -> Iterator[tantivy.IndexWriter]:
        with self._lock, self._file_errors():
            index = self._open()
            index.register_tokenizer("english", ANALYZER)
            writer = index.writer(WRITER_BYTES, num_threads=1)
            try:
                yield writer
                writer.commit()
            finally:
                # This also frees tantivy's own lock, which must happen before ours is freed.
                writer.wait_merging_threads()

    @contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:  # tantivy raises ValueError for every failure
            raise Unavailable(
                f"The search index in {self._folder} cannot be used ({error}). "
                "Check the disk, then run `claimdesk reindex`."
            ) from error


def _write(writer: tantivy.IndexWriter, documents: Iterable[Document]) -> None:
    for document in documents:
        writer.delete_documents_by_term("id", document.id)
        owner = int.from_bytes(fields.digest(document.id, 8), "big")
        for number, passage in enumerate(fields.passages(document)):
            entry = tantivy.Document()
            entry.add_text("id", document.id)
            entry.add_unsigned("owner", owner)
            entry.add_boolean("first", number == 0)
            entry.add_text("body", passage)
            entry.add_unsigned("day", fields.day(document))
            for domain in fields.domains(document):
                entry.add_text("domains", domain)
            writer.add_document(entry)


def _best_documents(searcher: tantivy.Searcher, query: Query) -> list[str]:
    match, depth = _match(query), query.limit
    while True:
        depth *= WIDENING
        passages = [address for _, address in searcher.search(match, depth, count=False).hits]
        # Each owner keeps the place of its first passage.
        owners = dict(zip(searcher.fast_field_values("owner", passages), passages, strict=True))
        if len(owners) >= query.limit or len(passages) < depth:
            return [searcher.doc(passage)["id"][0] for passage in [*owners.values()][: query.limit]]


def _match(query: Query) -> tantivy.Query:
    """Build the query from terms, since tantivy's parser would read a claim as syntax."""
    terms = list(dict.fromkeys(ANALYZER.analyze(query.text)))[: fields.MAX_QUERY_TERMS]
    words = tantivy.Query.boolean_query(
        [(Occur.Should, tantivy.Query.term_query(SCHEMA, "body", term, "freq")) for term in terms]
    )
    excluded = []
    if query.published_by:
        first_day_after = query.published_by.toordinal() + 1
        excluded.append(
            tantivy.Query.range_query(SCHEMA, "day", tantivy.FieldType.Unsigned, first_day_after)
        )
    if query.blocked_domains:
        blocked = [fields.domain_key(domain) for domain in query.blocked_domains]
        excluded.append(tantivy.Query.term_set_query(SCHEMA, "domains", blocked))
    return words.and_must_not_match(*excluded) if excluded and terms else words
