"""What to ask of a market."""

from dataclasses import dataclass

from cobid.core.errors import require_choice, require_count
from cobid.platforms import rules_of

MOST_ROWS = 1_000


@dataclass(frozen=True)
class CompetitorSettings:
    method: str = "best"
    """`best` for substitutes, or the paper's `tck` and `itck` for keywords of the seed's topic."""
    top: int = 10
    """Competitors for each seed; with no seed, brands in all."""
    phrases: bool = False
    """Give the queries that hold each competitor, a row for each."""
    top_phrases: int = 10
    """Queries for each competitor."""
    platform: str | None = None
    """The ad platform whose limits the queries must meet. By default Google's, without its rules on symbols."""

    def __post_init__(self) -> None:
        require_choice("method", self.method, ("best", "itck", "tck"))
        require_count("top", self.top, MOST_ROWS)
        require_count("top_phrases", self.top_phrases, MOST_ROWS)
        rules_of(self.platform)
