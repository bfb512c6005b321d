"""RAWFC and LIAR-RAW, in the files that CofCED's authors published."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claimdesk.domain import Case, InputError, Report, clean_claim_text
from claimdesk.intake.gold import GoldSpan
from claimdesk.models.training.examples import Example

# How many reports the paper keeps for a claim of each set.
RAWFC_REPORTS, LIAR_RAW_REPORTS = 12, 18


def is_original(folder: Path) -> bool:
    return (folder / "train").is_dir() or (folder / "train.json").is_file()


def top_reports(folder: Path) -> int:
    return RAWFC_REPORTS if (folder / "train").is_dir() else LIAR_RAW_REPORTS


def read_original(folder: Path, split: str) -> list[Example]:
    """Read SPLIT/*.json with a claim in each file (RAWFC), or the list in SPLIT.json (LIAR-RAW)."""
    examples = []
    for place, record in _records(folder, split):
        try:
            examples.append(_example(record))
        except KeyError as error:
            raise InputError(f"{place} lacks the field {error}.") from error
        except (InputError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{place} is not a claim of RAWFC or LIAR-RAW: {error}") from error
    if not examples:
        raise InputError(f"{folder} has no claims in its {split} split.")
    return examples


def _records(folder: Path, split: str) -> Iterator[tuple[str, Any]]:
    if (folder / split).is_dir():
        # Archives made on a Mac have a hidden companion for each file.
        paths = sorted((folder / split).glob("[!.]*.json"))
        yield from ((str(path), _load(path)) for path in paths)
    elif isinstance(records := _load(path := folder / f"{split}.json"), list):
        yield from ((f"{path}, claim {n}", record) for n, record in enumerate(records, 1))
    else:
        raise InputError(f"{path} must hold a list of claims.")


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}.") from error


def _example(record: dict[str, Any]) -> Example:
    reports, evidence, own = [], [], set()
    for number, entry in enumerate(record["reports"]):
        id_, start, lines = f"{record['event_id']}/{number}", 0, []
        for sentence in entry.get("tokenized") or ():
            lines.append(" ".join(sentence["sent"].split()))
            if int(sentence["is_evidence"]):
                evidence.append(GoldSpan(id_, start, start + len(lines[-1])))
            start += len(lines[-1]) + 2
        # Only a report without marked sentences leaves its evidence for the oracle to find.
        if not lines:
            own.add(id_)
        # The blank line keeps the authors' sentences apart, however they end.
        text = "\n\n".join(lines) or entry["content"] or ""
        reports.append(Report(id_, text, url=entry.get("link") or entry.get("domain")))
    case = Case(clean_claim_text(record["claim"]), tuple(reports))
    own.update(span.report for span in evidence)
    return Example(
        "original", case, record["label"], frozenset(own), tuple(evidence), record["explain"]
    )
