"""The Index that users hold. It only delegates."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from cobid.account.accounts import Accounts
from cobid.account.network import Network
from cobid.account.profile import profile_beside, read_profile, stated
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.core.progress import note
from cobid.core.threads import side_by_side
from cobid.index.store import check_destination, is_index, open_index, write_index
from cobid.options.advise import AdviseOptions
from cobid.options.competitors import CompetitorOptions
from cobid.options.declare import function_of, takes
from cobid.options.gap import GapOptions
from cobid.options.negatives import NegativeOptions
from cobid.options.plan import PlanOptions
from cobid.options.profile import AccountOptions, Profile
from cobid.options.reading import ReadOptions
from cobid.options.report import FollowUpOptions, ReportOptions
from cobid.options.similar import SimilarOptions
from cobid.options.suggest import BatchOptions, SuggestOptions
from cobid.options.terms import TermOptions
from cobid.options.topics import TopicOptions
from cobid.platforms.personal import without_personal
from cobid.reports import read_tables
from cobid.reports.tables import Tables
from cobid.review.folder import ReviewFolder, rejected_in

if TYPE_CHECKING:
    from cobid.index.parts import Parts


class Index:
    """An account or a network, ready for questions. Get one from `build` or `load`. Threads may share it."""

    def __init__(self, source: "Tables | Parts") -> None:
        from cobid.index.parts import Parts

        self._parts = source if isinstance(source, Parts) else Parts(tables=source)

    @property
    def tables(self) -> Tables:
        """The `keywords`, `negatives` and `searches` that were read."""
        return self._parts.tables

    @property
    def profile(self) -> Profile:
        return self._parts.profile

    @property
    def accounts(self) -> Accounts:
        return self._parts.accounts

    @property
    def network(self) -> Network:
        return self._parts.network

    @property
    def generation(self) -> str | None:
        """Names the build that a loaded index came from."""
        return None if self._parts.stored is None else self._parts.stored.generation

    def reviewed_in(self, folder: ReviewFolder) -> "Index":
        """This index with what the folder remembers now, and its profile. The profile beside the downloads wins."""
        profile = folder.profile(self.accounts).overridden(**stated(self.profile))
        return Index(self._parts.under(profile, folder.memory(self.accounts)))

    def _for(self, options: AccountOptions) -> tuple["Parts", pl.DataFrame | None]:
        """The parts under the profile as a call overrides it, and the keywords that were rejected in review."""
        index, decisions = self, options.decisions
        if isinstance(decisions, str | PathLike):
            index = self.reviewed_in(decisions := ReviewFolder.existing(decisions))
        rejected = None if decisions is None else rejected_in(decisions, self.accounts)
        return index._parts.under(options.over(index.profile)), rejected

    @takes(AdviseOptions)
    def advise(self, options: AdviseOptions) -> pl.DataFrame:
        """One list of what to do, the most valuable first: add, block, bid or pause."""
        from cobid.advice.table import advise
        from cobid.export.seal import sealed

        parts, rejected = self._for(options)
        return sealed(advise(parts, options, rejected), parts.accounts)

    @takes(TermOptions)
    def terms(self, options: TermOptions) -> pl.DataFrame:
        """What each search term is and is worth, in each ad group; or with `by`, their totals."""
        from cobid.advice.terms import term_table

        return term_table(self._for(options)[0].accounts, options)

    @takes(PlanOptions)
    def plan(self, options: PlanOptions) -> pl.DataFrame:
        """A new campaign: the phrases that fit the business, in named ad groups."""
        from cobid.planning.plan import plan

        return plan(self._for(options)[0], options)

    @takes(GapOptions)
    def gap(self, options: GapOptions) -> pl.DataFrame:
        """Rivals' keywords that the account lacks."""
        from cobid.planning.gap import gap

        return gap(self._for(options)[0], options)

    @takes(ReportOptions)
    def report(self, options: ReportOptions) -> str:
        """One self-contained HTML page for the client."""
        from cobid.report.page import report

        parts, rejected = self._for(options)
        return report(parts, options, rejected)

    @takes(FollowUpOptions)
    def follow_up(self, options: FollowUpOptions) -> pl.DataFrame:
        """How each row that was uploaded has done since."""
        from cobid.report.follow_up import follow_up

        return follow_up(self._for(options)[0].accounts, options)

    @takes(SuggestOptions)
    def suggest(self, options: SuggestOptions) -> pl.DataFrame:
        """Keywords for every ad group, or for those named; or for a new ad, given by its `keywords` or a `text`.

        A new ad with an `ad_group` is filtered and placed as part of that group.
        """
        from cobid.suggest.suggester import suggest

        parts, rejected = self._for(options)
        return suggest(parts, options, rejected)

    @takes(BatchOptions)
    def suggest_batch(self, options: BatchOptions) -> pl.DataFrame:
        """`suggest` for many new ads at once. The column `ad` is each one's place in `ads`."""
        from cobid.suggest.suggester import suggest_batch

        parts, rejected = self._for(options)
        return suggest_batch(parts, options, rejected)

    @takes(NegativeOptions)
    def negatives(self, options: NegativeOptions) -> pl.DataFrame:
        """Wasted spend, and negatives that are safe to add."""
        from cobid.export.seal import sealed
        from cobid.negatives.reports import find_negatives

        accounts = self._for(options)[0].accounts
        return sealed(find_negatives(accounts, options), accounts)

    @takes(CompetitorOptions)
    def competitors(self, options: CompetitorOptions) -> pl.DataFrame:
        """Each seed's rivals, or with no seed the brands in the data."""
        return self._parts.market.competitors(options.keywords, options, self.accounts)

    @takes(TopicOptions)
    def topics(self, options: TopicOptions) -> pl.DataFrame:
        """The log's topics, with their words and queries."""
        return self._parts.market.topics(options.top, options.method)

    @takes(SimilarOptions)
    def similar(self, options: SimilarOptions) -> pl.DataFrame:
        """The all-pairs IDBS table: `keyword, similar, cosine`."""
        return pl.concat(self.similar_batches(**vars(options)), rechunk=False)

    @takes(SimilarOptions)
    def similar_batches(self, options: SimilarOptions) -> Iterator[pl.DataFrame]:
        """The rows of `similar`, a batch at a time, for tables too large to hold."""
        from cobid.cobidding.similar import similar_tables

        classes, similarity = self._parts.classes, self._parts.similarity(options)
        if len(similarity.neighbours.items) == np.count_nonzero(similarity.within[classes.members.sizes() == 1]):
            no_ads = "The data has no ads: give an ad,keyword table or a report."
            fix = Fix("Lower {threshold}.") if len(self.network.sets.items) else no_ads
            note(f"No two keywords are similar at {options.threshold}.", fix)
        return similar_tables(classes, similarity.neighbours, options.top, self.network.terms.texts)

    def fit(self) -> "Index":
        """Compute now all that later calls would compute on first use."""
        self._parts.all()
        return self

    def save(self, path: str | PathLike[str]) -> None:
        """Write the index to a folder. An index that is there stays whole until the new one is."""
        check_destination(Path(path))
        write_index(Path(path), self._parts.all(), self._parts.versions)


@function_of(ReadOptions)
def build(options: ReadOptions) -> Index:
    """An Index of some sources, with the `cobid.toml` beside them as its profile. An index is just loaded."""
    listed: list[Any] = list(options.sources) if isinstance(options.sources, list | tuple) else [options.sources]
    indexes = [source for source in listed if isinstance(source, str | PathLike) and is_index(Path(source))]
    if indexes and len(listed) > 1:
        raise CobidError(
            f"{indexes[0]} is an index, which stands alone.", "To add files, build again from all of them."
        )
    if indexes:
        return load(indexes[0])
    profile = read_profile(profile_beside(listed))
    reading = replace(options, one_account=options.one_account or profile.one_account)
    # Importing the parts, with Numba, takes about as long as reading a large file does.
    tables = side_by_side(lambda: read_tables(**vars(reading)), lambda: import_module("cobid.index.parts"))
    from cobid.index.parts import Parts

    return Index(Parts(profile=profile, tables=tables))


def load(path: str | PathLike[str]) -> Index:
    """Open a saved index. Its files are memory-mapped, so this is quick at any size."""
    from cobid.index.parts import Parts

    parts = Parts(stored := open_index(Path(path)))
    if not stored.versions:  # format 1 kept searches with personal data as they were
        tables = parts.tables
        parts = Parts(
            tables=replace(tables, searches=without_personal(tables.searches, "query", "keyword")), stored=stored
        )
    return Index(parts)
