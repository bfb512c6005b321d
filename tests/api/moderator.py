"""A moderator's acts, for tests of what other systems then see."""

from claimdesk.services import accounts, decisions, publishing
from claimdesk.services.dossier import lock_dossier
from claimdesk.storage import claims


class Moderator:
    def __init__(self, desk):
        self.desk = desk
        self.key = accounts.create(desk, "reviewer", "moderator").key

    def seen(self, claim_id):
        with self.desk.database.write() as connection:
            dossier = lock_dossier(connection, claims.find(connection, claim_id).key)
        return decisions.Seen(dossier.key, dossier.review.decision_key, dossier.claim.run_key)

    def decide(self, claim_id, rating):
        seen = self.seen(claim_id)
        decisions.decide(self.desk, seen, self.key, rating, f"We find: {rating}.", "Private reason")

    def publish(self, claim_id, rating, note=""):
        self.decide(claim_id, rating)
        publishing.publish(self.desk, self.seen(claim_id), self.key, note)

    def withdraw(self, claim_id, note):
        publishing.withdraw(self.desk, self.seen(claim_id).claim_key, self.key, note)
