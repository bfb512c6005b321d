"""The model stage (verify and rationalize) beside the reference, on one card.

python -m benchmarks.gpu prepare CLAIMS REPORTS FOLDER   # anywhere; --record runs the models
python -m benchmarks.gpu randomize FOLDER                # only where the base models are missing
python -m benchmarks.gpu time FOLDER 1x32 4x32           # processes x claims in a batch

After `randomize`, `time` uses random weights and replays the recorded answers; see replay.py.
"""

import gc
import gzip
import multiprocessing
import os
import pickle
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import click
import psutil
import torch
from cachetools import Cache
from more_itertools import chunked

from benchmarks import replay
from claimdesk.domain import Case, Document, Query
from claimdesk.models import hub, reference
from claimdesk.models.pipeline import load_verifier
from claimdesk.settings import Settings
lazy from claimdesk.evaluation.bench import choose_workload
lazy from claimdesk.retrieval.embedded import EmbeddedIndex

REFERENCE_CLAIMS = 5
PATH = click.Path(path_type=Path)


def save(value, path):
    path.write_bytes(gzip.compress(pickle.dumps(value)))


def load(path):
    return pickle.loads(gzip.decompress(path.read_bytes()))


def settings_for(folder):
    random = (folder / hub.READER.name / "model.safetensors").exists()
    return Settings(models_dir=folder if random else None)


def check(verifier, cases, batch_size):
    """Return the rationales, which also give away the verdicts and the spans that they cite."""
    batches = chunked(cases, batch_size)
    return [text for some in batches for text in verifier.rationalize(some, verifier.verify(some))]


@click.group()
def main():
    pass


@main.command()
@click.argument("claims_file", type=PATH)
@click.argument("reports_file", type=PATH)
@click.argument("folder", type=PATH)
@click.option("--claims", default=200)
@click.option("--record", is_flag=True, help="Also note the real models' answers.")
def prepare(claims_file, reports_file, folder, claims, record):
    """Search for the claims as `claimdesk bench` does, and keep them with their candidates."""
    work = choose_workload(claims_file, reports_file, claims=claims, spare=0, reports=2000, seed=0)
    reports = {report.id: report for report in work.reports}
    with tempfile.TemporaryDirectory() as home:
        documents = [Document(r.id, r.text, r.title) for r in work.reports]
        index = EmbeddedIndex(Path(home) / "index", lambda: documents)
        hits = zip(work.claims, index.search(list(map(Query, work.claims))), strict=True)
    cases = [Case(claim, tuple(reports[i] for i in ids)) for claim, ids in hits]
    folder.mkdir(parents=True, exist_ok=True)
    save(cases, folder / "cases.gz")
    if record:
        verifier, rationales = load_verifier(Settings()), []
        answers = replay.record(verifier, lambda: rationales.extend(check(verifier, cases, 32)))
        save((answers, rationales), folder / "answers.gz")
        replay.copy_descriptions(folder)


@main.command()
@click.argument("folder", type=PATH)
def randomize(folder):
    """Give each recorded model random weights."""
    replay.add_random_weights(folder)


def time_reference(folder):
    cases, settings = load(folder / "cases.gz")[: REFERENCE_CLAIMS + 1], settings_for(folder)
    inputs = reference.cases_for([case.claim for case in cases], cases[0].reports)
    # A random BART never stops, so it writes the shortest summary that the real one may.
    longest = reference.SHORTEST if settings.models_dir else reference.LONGEST
    return median(reference.reference_seconds(inputs, settings, longest)[1:])


class Process:
    """One model process. It checks every claim in each run, as if they were its own."""

    @classmethod
    def start(cls, folder):
        settings = settings_for(folder)
        cls.cases, cls.verifier = load(folder / "cases.gz"), load_verifier(settings)
        cls.recorded = None
        if settings.models_dir:
            answers, cls.recorded = load(folder / "answers.gz")
            replay.replay(cls.verifier, answers)
        check(cls.verifier, cls.cases[:32], 32)
        cls.caches = [each for each in gc.get_objects() if issubclass(type(each), Cache)]

    @classmethod
    def run(cls, batch_size):
        for cache in cls.caches:
            cache.clear()
        rationales = check(cls.verifier, cls.cases, batch_size)
        same = sum(a == b for a, b in zip(rationales, cls.recorded or rationales, strict=True))
        memory = torch.cuda.max_memory_reserved(), psutil.Process().memory_info().rss
        return len(rationales), same, memory


def everywhere(processes, function, *arguments):
    return [job.result() for job in [each.submit(function, *arguments) for each in processes]]


@main.command("time")
@click.argument("folder", type=PATH)
@click.argument("runs", nargs=-1, required=True)
def time_runs(folder, runs):
    """Time the reference, and then each run, given as PROCESSESxBATCH."""
    shapes = [tuple(map(int, run.split("x"))) for run in runs]
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    spawn = multiprocessing.get_context("spawn")
    processes = [ProcessPoolExecutor(1, spawn) for _ in range(max(shapes)[0])]
    everywhere(processes, Process.start, folder)
    [theirs] = everywhere(processes[-1:], time_reference, folder)
    replayed = settings_for(folder).models_dir
    print(f"{'Random' if replayed else 'Real'} weights. The reference: {theirs:.3f} s a claim")
    for count, batch_size in shapes:
        started = time.perf_counter()
        claims, same, memory = zip(
            *everywhere(processes[:count], Process.run, batch_size), strict=True
        )
        ours = (time.perf_counter() - started) / sum(claims)
        print(
            f"{count:2} x {batch_size:3}: {1000 * ours:6.1f} ms a claim, {theirs / ours:5.1f} times"
            f" as fast, {memory[0][0] / 1e9:.1f} GB of the card and {memory[0][1] / 1e9:.1f} of the"
            " host a process"
            + (f", {sum(same) / sum(claims):.1%} of rationales as recorded" if replayed else "")
        )


if __name__ == "__main__":
    main()
