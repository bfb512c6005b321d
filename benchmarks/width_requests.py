"""Every page, form and API call, for benchmarks/width.py. `send` times one request."""

import io

from benchmarks.review_pages import pages, words
from benchmarks.width_desks import LAST_SENTENCE, prose, unmerged_ids
from claimdesk.domain import Event, Role
from claimdesk.services import accounts, feeds, signin, tokens, webhooks
from claimdesk.services.uploads import read_uploads
from claimdesk.web.review_requests import version

API = "/api/v1"
PASSWORD = "a long enough password"
PLAIN_PAGES = (
    "/ /claims /batches /feeds /reports /sources /healthz /metrics /status /signin /account /users "
    "/rules /verdicts /overview /history /labels.zip /export /tokens /webhooks /static/site.css "
    f"{API}/docs {API}/openapi.json {API}/me {API}/feeds {API}/webhooks {API}/sources"
).split()


def send_requests(scene, send):
    _read(scene, send)
    _review(scene, send)
    _claims_and_reports(scene, send)
    _batches(scene, send)
    _integrations(scene, send)
    _people(scene, send)


def _read(scene, send):
    for path in PLAIN_PAGES:
        send("GET", path)
    for note, path in pages(scene.size.claims, scene.batch_id).items():
        send("GET", path(), note.partition(", ")[2].partition("=")[0])
    for name in ("claims", "verdicts", "batches", "reports"):
        send("GET", f"{API}/{name}?limit=500", "500 a page")
    send("GET", send("GET", f"{API}/verdicts").json["items"][0]["path"])
    send("GET", "/review", "common words", query_string={"q": scene.common_claim[:200]})
    send("GET", f"{API}/claims?published=true", "published")
    send("GET", f"{API}/claims/on-book")
    send("GET", "/claims/on-book", "evidence in the long report")
    send("GET", "/claims/on-book?whole=1", "the whole long report")
    send("GET", "/export/file?format=claimreview", "claimreview")
    send("GET", f"{API}/export?format=jsonl&verdict=mixed", "a quarter of the claims")
    for root in ("", API):
        send("GET", f"{root}/batches/{scene.batch_id}")
        send("GET", f"{root}/reports", "common words", query_string={"q": scene.common_claim})
        send("GET", f"{root}/reports/a1")
        send("GET", f"{root}/reports/book", "long report")


def _review(scene, send):
    screen = f"/review/{scene.book_claim_key}"

    def seen(claim_id):
        now = scene.moderator.seen(claim_id)
        return version(now.claim_key, now.decision_key, now.run_key)

    def act(action, **form):
        send("POST", screen, action, data={"action": action, "seen": seen("on-book"), **form})

    send("GET", screen, "evidence in the long report")
    send("GET", f"{screen}?report=book&from={len(scene.book) // 2}", "reading the long report")
    act("add_span", report="book", quote=LAST_SENTENCE, stance="supports")
    act("note", note=words(50))
    act("decide", rating="Supported", explanation="The report says so [1].")
    act("publish")
    act("withdraw", withdrawal="It was a trial.")
    send("GET", send("POST", "/influence/on-book").location)
    act("attach", source=prose(20_000))
    page = [seen(claim_id) for claim_id in unmerged_ids(scene.size)[-50:]]
    for action in ("accept", "publish"):
        send("POST", "/review", f"{action} a page", data={"action": action, "claim": page})
    for action in ("tag", "run"):
        form = {"action": action, "all": "on", "tag": "election"}
        send("POST", "/review?verdict=mixed", f"{action} a quarter of the claims", data=form)


def _claims_and_reports(scene, send):
    send("POST", "/", "common words", data={"claim": scene.common_claim})
    send("POST", "/retry/c0")
    send("POST", "/status/retry", data={"claim": "c0"})
    send("POST", f"{API}/claims", json={"claim": words(16)})
    claims = [{"claim": words(16)} for _ in range(scene.size.rows)]
    send("POST", f"{API}/bulk/claims", json={"claims": claims})
    reports = [{"text": prose(4_000)} for _ in range(scene.size.rows)]
    send("POST", f"{API}/bulk/reports", json={"reports": reports})
    send("POST", f"{API}/reports", json={"text": prose(4_000)})
    send("POST", f"{API}/reports", "long report", json={"id": "again", "text": scene.book})
    send("DELETE", f"{API}/reports/again", "long report")
    send("POST", "/remove-report/a2")


def _batches(scene, send):
    def upload(path, name, **form):
        file = (io.BytesIO((scene.folder / name).read_bytes()), name)
        reply = send("POST", path, data={"file": file, **form})
        read_uploads(scene.desk)
        return reply

    upload("/reports", "book.txt")
    by_page = upload("/batches", "claims.csv").location
    by_api = f"{API}/batches/" + upload(f"{API}/batches", "claims.csv", preview="true").json["id"]
    send("GET", by_page, "preview")
    send("POST", f"{by_page}/choose", data={"agreed": ""})
    send("POST", f"{by_api}/confirm")
    read_uploads(scene.desk)
    for batch in (by_page, by_api):
        send("POST", f"{batch}/cancel")
        send("POST", f"{batch}/retry")


def _integrations(scene, send):
    desk, hook = scene.desk, {"url": f"{scene.site}/hook", "events": [Event.READY]}
    feed = {"kind": "claims", "url": f"{scene.site}/feed"}
    for root, body in (("", "data"), (API, "json")):
        send("POST", f"{root}/feeds", **{body: feed})
        send("POST", f"{root}/webhooks", **{body: hook})
        one_feed = f"{root}/feeds/{feeds.list_feeds(desk)[0]['id']}"
        one_hook = f"{root}/webhooks/{webhooks.listed(desk)[0].id}"
        for path in (f"{one_feed}/poll", f"{one_hook}/test", f"{one_hook}/retry"):
            send("POST", path)
        for path in (one_feed, one_hook):
            if root:
                send("GET", path)
                send("DELETE", path)
            else:
                send("POST", f"{path}/remove")
    send("POST", "/sources", data={"blocked_domains": "blocked.example"})
    send("PATCH", f"{API}/sources", json={"blocked_domains": []})
    send("POST", "/tokens", data={"name": "Another"})
    another = next(token for token in tokens.listed(desk) if token.name == "Another")
    send("POST", f"/tokens/{another.id}/revoke")


def _people(scene, send):
    send("POST", "/rules", data={"visitor_claims_per_hour": 10})
    send("POST", "/users", data={"action": "add", "name": "cy", "role": Role.MODERATOR})
    password = {"password": PASSWORD, "again": PASSWORD}
    send("POST", "/account", data=password)
    welcome = f"/welcome/{signin.invitation_token(scene.desk, accounts.find(scene.desk, 'cy'))}"
    send("GET", welcome)
    send("POST", welcome, data=password)
    send("POST", "/signout")
    send("POST", "/signin", data={"name": "cy", "password": PASSWORD})
