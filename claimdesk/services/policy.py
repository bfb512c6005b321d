"""The house rules that an admin sets: who may see what, sign-off, and the rating scale."""

from typing import ClassVar

from pydantic import BaseModel, Field

from claimdesk.domain import InputError, Verdict
from claimdesk.storage.options import Options


class Rating(BaseModel):
    name: str
    verdict: Verdict


def plain_scale() -> list[Rating]:
    return [Rating(name=v.replace("_", " ").capitalize(), verdict=v) for v in Verdict]


class Policy(Options):
    row_name: ClassVar[str] = "policy"

    desk_name: str = "claimdesk"
    public_form: bool = False
    visitor_claims_per_hour: int = 10
    public_verdicts: bool = False
    second_sign_off: bool = False
    # Every verdict has at least one rating; its first is the one that accepting gives.
    scale: list[Rating] = Field(default_factory=plain_scale)

    def rating_named(self, name: str) -> Rating:
        for rating in self.scale:
            if rating.name == name:
                return rating
        raise InputError("Choose a rating.")

    def rating_for(self, verdict: str) -> Rating:
        return next(rating for rating in self.scale if rating.verdict == verdict)
