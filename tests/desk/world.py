"""A few reports and claims, and a moderator who works through the site's forms."""

import html

from claimdesk.domain import Claim, Report
from claimdesk.services import submission
from claimdesk.services.dossier import read_dossier
from claimdesk.services.indexing import store_reports
from claimdesk.services.policy import Policy
from claimdesk.storage import claims, inquiries
from claimdesk.storage.tables.review import history
from claimdesk.web.review_requests import version
from tests.standin import drain

REPORTS = [
    Report(
        "bridge",
        "🌉 Town news.\r\n\r\nThe harbour bridge did not close. Tolls rise in June.",
        "Bridge",
    ),
    Report("ferry", "The island ferry sails daily. Tickets cost four crowns.", "Ferry"),
    Report("school-1", "The village school gained pupils.", "School rolls"),
    Report("school-2", "The village school did not grow.", "Council minutes"),
]
CLAIMS = {
    "bridge": "The harbour bridge closed.",
    "ferry": "The island ferry sails daily.",
    "school": "The village school grew.",
    "comet": "Astronomers spotted comets.",
}


def add_claims(desk, *new, run=True):
    """Returns each claim's key by its id."""
    with desk.database.write() as connection:
        submission.accept(connection, new, urgent=False)
        rows = claims.by_id(connection, [claim.id for claim in new])
    if run:
        drain(desk)
    return {claim_id: row.key for claim_id, row in rows.items()}


def stock(desk):
    store_reports(desk, REPORTS)
    return add_claims(desk, *(Claim(text, claim_id) for claim_id, text in CLAIMS.items()))


def set_policy(desk, **choices):
    with desk.database.write() as connection:
        Policy(**choices).save(connection)


def set_similar(desk, key, matches):
    with desk.database.write() as connection:
        inquiries.ask(connection, inquiries.Kind.SIMILAR, key)
        inquiries.close(
            connection, inquiries.find(connection, inquiries.Kind.SIMILAR, key), matches
        )


def dossier(desk, key):
    with desk.database.read() as connection:
        return read_dossier(connection, key)


def seen(desk, key):
    now = dossier(desk, key)
    return version(key, now.review.decision_key, now.claim.run_key)


def actions(desk, key):
    query = history.select().where(history.c.claim_key == key).order_by(history.c.key)
    with desk.database.read() as connection:
        return [row.action for row in connection.execute(query)]


def text_of(response):
    return html.unescape(response.text)


class Moderator:
    def __init__(self, desk, client):
        self.desk, self.client = desk, client

    def act(self, key, action, **fields):
        data = {"action": action, "seen": seen(self.desk, key), **fields}
        return self.client.post(f"/review/{key}", data=data)

    def do(self, key, action, **fields):
        response = self.act(key, action, **fields)
        assert response.status_code == 303, response.text

    def decide(self, key, rating, explanation="We checked.", reason="We know better."):
        self.do(key, "decide", rating=rating, explanation=explanation, reason=reason)

    def bulk(self, action, keys, query="", **fields):
        data = {"action": action, "claim": [seen(self.desk, key) for key in keys], **fields}
        return text_of(self.client.post(f"/review?{query}", data=data, follow_redirects=True))

    def queue(self, query=""):
        response = self.client.get(f"/review?{query}")
        assert response.status_code == 200, response.text
        return [int(part.partition('"')[0]) for part in response.text.split('id="claim-')[1:]]

    def next(self, query=""):
        path = self.client.get(f"/review/next?{query}").location.partition("?")[0]
        return None if path == "/review" else int(path.removeprefix("/review/"))
