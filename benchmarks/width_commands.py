"""Every command, for benchmarks/width.py. `run` times one and returns its standard output."""

import json

from benchmarks.width_desks import LAST_SENTENCE

UNTIMED = {
    "train": "needs the real models",
    "bench": "needs the real models",
    "claims similar": "needs the real models; see benchmarks/matching.py",
    "worker": "needs the servers; see benchmarks/throughput.py",
}
# These run the models or look for their device, so no limit applies to how soon they start.
WITH_MODELS = ("check", "evaluate", "doctor", "claims import --wait")


def run_commands(scene, run):
    run("--help")
    run("migrate")
    run("doctor")
    _reports(scene, run)
    _claims(scene, run)
    _people(run)
    _integrations(scene, run)
    run("reindex")
    run("backup", "desk.backup")
    run("restore --replace", "desk.backup")


def _claims(scene, run):
    run("check", LAST_SENTENCE, note="evidence in the long report")
    run("check", scene.common_claim, note="common words")
    run("claims import --wait", "few.csv")
    run("evaluate", "labelled.jsonl")
    run("claims import --dry-run", "claims.csv")
    batch = run("claims import", "claims.csv").strip()
    run("batches list")
    run("batches show", scene.batch_id)
    run("batches cancel", batch)
    run("batches retry", batch)
    for name in ("jsonl", "csv", "xlsx", "claimreview"):
        run(f"claims export --format {name}")
    run("claims labels", "labels")


def _reports(scene, run):
    run("reports add", "reports.jsonl")
    run("reports add", "book.txt", note="long report")
    run("check", scene.common_claim, note="common words, two editions of the long report")
    run("reports add", f"{scene.site}/page", note="web page")
    run("reports search", scene.common_claim, note="common words")
    found = run("reports search", LAST_SENTENCE).splitlines()
    run("reports show", "a1")
    run("reports show", "book", note="long report")
    [edition] = {json.loads(line)["id"] for line in found[:2]} - {"book"}
    run("reports remove", edition, note="long report")
    run("sources --block", "blocked.example")


def _people(run):
    run("users add", "bo")
    run("users password", "bo", stdin="a long enough password\n")
    run("users role", "bo", "moderator")
    for action in ("link", "disable", "enable"):
        run(f"users {action}", "bo")
    run("users list")
    run("tokens create", "bo")
    run("tokens revoke", run("tokens list").split()[0])


def _integrations(scene, run):
    feed = run("feeds add", "claims", f"{scene.site}/feed").strip()
    run("feeds poll")
    run("feeds list")
    run("feeds remove", feed)
    run("webhooks add", f"{scene.site}/hook")
    webhook = json.loads(run("webhooks list"))["id"]
    run("webhooks test", webhook)
    run("webhooks retry", webhook)
    run("webhooks deliver")
    run("webhooks remove", webhook)
