"""What the API takes and gives. The descriptions are its documentation."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cobid.web import limits

Phrase = Annotated[str, Field(max_length=limits.PHRASE_CHARACTERS)]
Phrases = Annotated[list[Phrase], Field(max_length=limits.KEYWORDS)]
Top = Annotated[int, Field(ge=1, le=limits.TOP)]
Amount = Annotated[float, Field(ge=0.01, le=1e9)]
MatchType = Literal["exact", "phrase", "broad"]


class Question(BaseModel):
    # A misspelt option would otherwise be ignored, and the answer silently wrong.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    def options(self, *without: str) -> dict[str, Any]:
        """Only what the client set, so that every default is the Index's own."""
        return self.model_dump(exclude_unset=True, exclude_none=True, exclude=set(without))


def _example(**example: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [example]})


class SuggestOptions(Question):
    method: Literal["best", "idbs", "first-order", "combined"] = "best"
    """How to rank."""
    top: Top = 11
    """Suggestions for each ad group or ad. Search terms that converted may come on top of these."""
    min_score: Annotated[float, Field(ge=0, le=10**6)] | None = None
    """Stop each list below this score."""
    min_impressions: Annotated[float, Field(ge=0, le=10**9)] = 5
    """The demand that a search term needs, unless it has a conversion or two clicks."""
    min_advertisers: Annotated[int, Field(ge=1, le=10**9)] = 2
    """Where the data name several advertisers, how many others must know a phrase."""
    brand: Phrases = []
    """Your own brand names."""
    competitor: Phrases = []
    """Rivals' brand names."""
    exclude: Phrases = []
    """Words to leave out."""
    decisions: bool = True
    """Leave out what was rejected on the review page, as `cobid suggest --decisions` does."""


class SuggestRequest(SuggestOptions):
    model_config = _example(keywords=["espresso machine", "milk frother"], top=3)

    keywords: Annotated[Phrases, Field(min_length=1)] | None = None
    """The keywords of a new ad."""
    text: Annotated[str, Field(min_length=1, max_length=limits.TEXT_CHARACTERS)] | None = None
    """A product title or landing page copy."""
    ad_group: Phrase | None = None
    """An ad group in the data."""
    campaign: Phrase | None = None
    """A campaign in the data."""
    candidates: Annotated[list[Phrase], Field(min_length=1, max_length=limits.CANDIDATES)] | None = None
    """Rank these phrases, and no others."""


class BatchRequest(SuggestOptions):
    model_config = _example(ads=[["espresso machine"], ["robot vacuum", "robot mop"]], top=2)

    ads: Annotated[list[Annotated[Phrases, Field(min_length=1)]], Field(min_length=1, max_length=limits.ADS)]
    """Each new ad's keywords."""

    @model_validator(mode="after")
    def _is_small_enough(self) -> Self:
        if max(len(self.ads) * self.top, sum(map(len, self.ads))) > limits.BATCH_ROWS:
            raise ValueError(f"ads × top, and all keywords, may each be {limits.BATCH_ROWS:,}. Split the batch.")
        return self


class CompetitorsRequest(Question):
    model_config = _example(keywords=["tazzoli"], top=3)

    keywords: Annotated[list[Phrase], Field(max_length=limits.SEEDS)] = []
    """Brands or products to find rivals of. With none, the answer lists the brands in the data."""
    method: Literal["best", "itck", "tck"] = "best"
    """How to rank."""
    top: Annotated[int, Field(ge=1, le=limits.RIVALS)] | None = None
    """Rivals for each seed."""
    phrases: bool = False
    """Give the queries to bid on, a row for each."""
    top_phrases: Annotated[int, Field(ge=1, le=limits.RIVALS)] | None = None
    """Queries for each rival."""
    platform: Literal["google", "microsoft", "amazon", "apple"] | None = None
    """Keep only the queries that this platform accepts as keywords."""


class NegativesRequest(Question):
    model_config = _example(brand=["wrenmoor"])

    report: Literal["waste", "conflicts", "overlap", "asins"] = "waste"
    """Negatives to add, negatives that block live keywords, queries that ad groups compete for, or Amazon products."""
    watch: Annotated[int, Field(ge=0, le=limits.TOP)] | None = None
    """How many `watch` rows to give."""
    target_cpa: Amount | None = None
    """What a conversion may cost. By default, what it costs in the account."""
    target_roas: Amount | None = None
    """The conversion value wanted for each unit spent, in place of `target_cpa`."""
    brand: Phrases = []
    """Your own brand names, which are never blocked."""


class _Result(BaseModel):
    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class Suggestion(_Result):
    ad: int | None = None
    """In a batch, the ad's position in `ads`, from 0."""
    campaign: str | None
    ad_group: str | None
    """With `campaign`, where the keyword belongs. Null for a new ad."""
    rank: int
    keyword: str
    score: float
    source: str
    because: str
    """The reason, in an advertiser's words."""
    match_type: str


class Competitor(_Result):
    seed: str | None = None
    rank: int | None = None
    competitor: str
    relation: str | None = None
    score: float | None = None
    because: str | None = None
    phrase: str | None = None
    """With `phrases`, a query to bid on."""
    volume: float | None = None
    with_seed: bool | None = None
    """With `phrases`, whether the query also names the seed."""


class Negative(_Result):
    verdict: str | None = None
    """`block`, `review` or `watch`."""
    campaign: str | None
    """Null for the whole account."""
    ad_group: str | None = None
    negative: str | None = None
    match_type: str | None = None
    because: str
    samples: list[str] | None = None
    """Search terms that it would block."""


class _Answer(_Result):
    notes: list[str]
    """What the command prints to standard error, such as why a list is empty."""


class Suggestions(_Answer):
    suggestions: list[Suggestion]
    """The rows of `cobid suggest --format json`, with the data's own figures where it has them."""


class Competitors(_Answer):
    competitors: list[Competitor]
    """The rows of `cobid competitors --format json`."""


class Negatives(_Answer):
    negatives: list[Negative]
    """The rows of `cobid negatives --format json`, with their figures. Each `report` has its own columns."""


class Health(_Result):
    status: Literal["ok"] = "ok"
    ready: bool
    """Whether there are data to answer from."""
    generation: str | None
    """The build of the index in use. Null when serving data files."""


class Problem(_Result):
    detail: str
    """The cause and the fix."""
