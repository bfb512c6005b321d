"""The house rules that an admin sets: who may see what, sign-off, and the rating scale."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import BaseModel, Field

from claimdesk.domain import InputError, Verdict
from claimdesk.services.desk import Desk
from claimdesk.services.dossier import typed_text
from claimdesk.storage import history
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


def scale_from(names: Mapping[Verdict, str]) -> list[Rating]:
    """Read a scale from each verdict's rating names, one a line. None gives the plain name."""
    scale: list[Rating] = []
    for plain in plain_scale():
        lines = typed_text(names[plain.verdict], "scale", 500).splitlines()
        for name in [" ".join(line.split()) for line in lines if line.strip()] or [plain.name]:
            if any(name.casefold() == rating.name.casefold() for rating in scale):
                raise InputError(f"The rating {name!r} appears twice.")
            scale.append(Rating(name=typed_text(name, "rating", 40), verdict=plain.verdict))
    return scale


def change_policy(desk: Desk, policy: Policy, by: int) -> None:
    with desk.database.write() as connection:
        before = _in_words(Policy.load(connection))
        policy.save(connection)
        if changes := [line for line in _in_words(policy) if line not in before]:
            history.record(connection, [None], by, "changed the house rules", "; ".join(changes))


def _in_words(policy: Policy) -> list[str]:
    scale = ", ".join(f"{rating.name} ({rating.verdict})" for rating in policy.scale)
    choices = policy.model_dump() | {"scale": scale}
    return [f"{name.replace('_', ' ')}: {value}" for name, value in choices.items()]
