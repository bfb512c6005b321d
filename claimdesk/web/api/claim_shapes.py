"""Claims and results, as the API takes and gives them."""

from typing import Any, Literal

from pydantic import ConfigDict, Field, StrictInt

from claimdesk.domain import MAX_CLAIM_CHARACTERS, ExportFormat, Stance, Status, Verdict
from claimdesk.services.export import ClaimFilter
from claimdesk.services.submission import CLAIMS_PER_TRANSACTION
from claimdesk.web.api.shapes import Day, DayText, Input, Page, PageQuery, Record, TimeText


class NewClaim(Input):
    """Other fields are kept as metadata. No model sees anything but `claim` and `reports`."""

    model_config = ConfigDict(
        extra="allow",
        json_schema_extra={"examples": [{"claim": "The harbour bridge closed in May."}]},
    )

    claim: str = Field(description=f"1 to {MAX_CLAIM_CHARACTERS:,} characters.")
    id: str | StrictInt | None = Field(
        None, description="Your own id. Sending the same claim under it again adds nothing."
    )
    title: str | None = Field(None, description="The headline of an earlier check.")
    speaker: str | None = None
    date: Day | None = Field(None, description="When the claim was made.")
    url: str | None = None
    reports: list[str | StrictInt] | None = Field(
        None, description="Limits the evidence to these report ids."
    )
    metadata: dict[str, Any] | None = None


class NewClaims(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"claims": [{"id": "c-17", "claim": "Rents rose 4%."}]}]}
    )

    claims: list[NewClaim] = Field(min_length=1, max_length=CLAIMS_PER_TRANSACTION)


class Outcome(Record):
    id: str | None
    outcome: Literal["added", "known", "refused"]
    error: str | None


class Outcomes(Record):
    added: int
    known: int
    refused: int
    items: list[Outcome] = Field(description="One for each claim, in the order sent.")


class FilterQuery(Input):
    batch: str | None = Field(None, description="Only the claims of this import.")
    verdict: Verdict | None = Field(None, description="The model's verdict.")
    status: Status | None = None
    published: bool = Field(False, description="Only claims with a published verdict.")
    since: Day | None = Field(None, description="Submitted on this day (UTC) or later.")
    until: Day | None = Field(None, description="Submitted on this day (UTC) or earlier.")
    by_claim_date: bool = Field(False, description="Apply those days to the claim's own date.")

    def claim_filter(self) -> ClaimFilter:
        return ClaimFilter(**self.model_dump(include=set(FilterQuery.model_fields)))


class ClaimsQuery(PageQuery, FilterQuery):
    newest_first: bool = False


class ExportQuery(FilterQuery):
    format: ExportFormat = ExportFormat.JSON_LINES
    bom: bool = Field(False, description="Start a CSV with the mark that Excel needs for UTF-8.")


class Evidence(Record):
    report: str = Field(description="The report's id.")
    start: int = Field(description="In code points: `report.text[start:end] == text`.")
    end: int
    text: str
    stance: Stance
    scores: dict[str, float] | None = Field(
        description="relevance, richness, salience, novelty and overall, each from 0 to 1."
    )
    title: str | None
    url: str | None
    published: DayText | None


class Ruling(Record):
    verdict: Verdict
    rating: str = Field(description="The verdict on the desk's own scale.")
    explanation: str
    evidence: list[Evidence] = Field(description="The explanation cites each by its `number`.")


class Publication(Ruling):
    path: str = Field(description="Of the verdict's permanent page on this site.")
    published_at: TimeText
    updated_at: TimeText
    correction: str | None


class Review(Ruling):
    """Moderators also get `reason`, `decided_by`, `decided_at` and `merged_into`."""

    state: str = Field(description="decided, awaiting_sign_off, published or withdrawn.")
    published: Publication | None = Field(description="What readers see now.")


class Result(Record):
    id: str
    claim: str
    status: Status
    error: str | None = Field(description="Why the claim failed.")
    verdict: Verdict | None = Field(
        description="What the model found the evidence to show. A person's is in `review`."
    )
    confidence: float | None
    probabilities: dict[str, float] | None = Field(description="For each of the four verdicts.")
    rationale: str | None = Field(description="[1] cites the first item of `evidence`.")
    evidence: list[Evidence]
    notice: str | None
    model: str | None
    review: Review | None = Field(description="Submitters see it only once it is published.")
    title: str | None
    speaker: str | None
    date: DayText | None
    url: str | None
    reports: list[str] | None
    metadata: dict[str, Any]
    submitted_at: TimeText


class ResultPage(Page):
    items: list[Result]


class ClaimAsMade(Record):
    claim: str
    speaker: str | None
    date: DayText | None
    url: str | None


class PublishedVerdict(Publication, ClaimAsMade):
    pass


class PublicationNews(PublishedVerdict):
    """The `data` of the webhook events `verdict.published` and `verdict.corrected`."""

    id: str
    metadata: dict[str, Any]


class WithdrawalNews(ClaimAsMade):
    """The `data` of the webhook event `verdict.withdrawn`."""

    id: str
    metadata: dict[str, Any]
    note: str = Field(description="What readers are told.")


class VerdictPage(Page):
    items: list[PublishedVerdict]
