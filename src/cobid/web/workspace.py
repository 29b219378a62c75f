"""The data being served, and the thread that swaps in new data once they are ready."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from cobid.account.accounts import Accounts
from cobid.account.profile import FILE_NAME, profile_beside, read_profile, stated, write_profile
from cobid.clients import Client
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.core.progress import Notes, Silent, listening, note, task
from cobid.index import Index, build
from cobid.index.store import current_generation
from cobid.options.profile import Profile
from cobid.reports import inspect
from cobid.reports.rankings import read_rankings
from cobid.reports.tables import Tables
from cobid.review.errors import Conflict
from cobid.review.folder import ReviewFolder
from cobid.review.lists import suggested
from cobid.review.snapshot import Snapshot
from cobid.web import limits
from cobid.web.dropped import Dropped, Summary
from cobid.web.listeners import Overheard, Progress, Step

_POLL_SECONDS = 0.5
_log = logging.getLogger("cobid")


class Workspace:
    def __init__(self, sources: Sequence[Path], folder: Path, client: Client | None = None, **reading: Any) -> None:
        """`reading` has the options of `build`. A `client` opens even with bad downloads, which are watched."""
        if folder.exists() and not folder.is_dir():
            raise CobidError(f"{folder} is a file. Give --data a folder.")
        if Path("-") in sources:
            raise CobidError("The server may need to read its data again, so it takes files and not standard input.")
        self.sources = list(sources)
        self._reading, self._client = reading, client
        self.folder = ReviewFolder(folder)
        self.folder.database.revision()  # a file that is not ours is refused before anything is served
        self.dropped = Dropped(self.folder.dropped_folder(self.sources), self._inspect, limits.UPLOADS)
        self.rivals = Dropped(self.folder.dropped_folder(self.sources) / "rivals", _inspect_rivals, limits.RIVALS)

        self.snapshot: Snapshot | None = None
        self.snapshots = 0
        self.error: str | None = None
        self.steps: list[Step] = []
        self.notes: list[str] = []
        self._asked = self._done = 0
        self._wake, self._asking = Event(), Lock()
        try:
            with listening(listener := Overheard()):
                self._swap(self._read())
            self.notes = [self.dropped.without_folders(text) for text in listener.worded()]
        except CobidError as error:
            if not (client or self.dropped.paths()):
                raise
            self._fail(error.message.worded("page"))  # on the page, the user can remove the file at fault
        self.index_folder = self.sources[0] if self.snapshot and self.snapshot.index.generation else None

    @property
    def working(self) -> bool:
        return self._done < self._asked

    def current(self) -> Snapshot:
        if (snapshot := self.snapshot) is None:
            fix = Fix("Drop files on the review page, or give `cobid serve` a SOURCE.", "Add files under Data.")
            raise Conflict("There are no data yet.", fix)
        return snapshot

    @property
    def profile(self) -> Profile:
        """As it is stored now. The lists follow a change a little later."""
        try:
            return self._stored_profile()
        except CobidError:  # `error` says why
            return self.snapshot.index.profile if self.snapshot else Profile()

    def _stored_profile(self) -> Profile:
        built = self.snapshot.downloaded.profile if self.snapshot and self.index_folder else None
        return self.folder.profile(self._accounts).overridden(
            **stated(built or read_profile(profile_beside(self.sources)))
        )

    @property
    def _accounts(self) -> Accounts:
        return self.snapshot.index.accounts if self.snapshot else Accounts(Tables())

    def change_profile(self, change: Callable[[Profile], Mapping[str, Any]]) -> None:
        """`change` gives the keys to set. They go in the file beside the downloads if there is one, since the commands
        read that, and else in the review folder."""
        with self.folder.sending():
            changes = change(self._stored_profile())
            if self.index_folder and (built := sorted(changes.keys() & stated(self.current().downloaded.profile))):
                cause = f"The setting “{built[0].replace('_', ' ')}” is part of the built index."
                raise Conflict(cause, "Change it in cobid.toml, and build again.")
            if not self.index_folder and (beside := profile_beside(self.sources)):
                write_profile(beside, changes)
            else:
                self.folder.change_profile(self._accounts, changes)
        self.rebuild()

    @cached_property
    def described_sources(self) -> list[Summary]:
        """Each file that was given at the start, with its `tables` and `notes`."""
        described = []
        for source in self.sources:
            try:
                summary = {"tables": [], "notes": []} if self.index_folder else self._inspect(source)
            except CobidError as error:
                summary = {"tables": [], "notes": [error.message.worded("page")]}
            notes = summary["notes"]
            for file in dict.fromkeys(table["file"] for table in summary["tables"]):
                own, notes = [text for text in notes if file in text], [text for text in notes if file not in text]
                tables, name = [table for table in summary["tables"] if table["file"] == file], Path(file).name
                described.append({"name": name, "tables": tables, "notes": [text.replace(file, name) for text in own]})
            if notes or not summary["tables"]:
                name = source.resolve().name.encode(errors="replace").decode()
                described.append({"name": name, "tables": [], "notes": notes})
        return described

    def prepare(self) -> None:
        """Make the first list before it is asked for. A built index may be served for its API alone."""
        if self.snapshot and not self.index_folder:
            suggested(self.snapshot, "advice")

    def rebuild(self) -> None:
        with self._asking:
            self._asked += 1
        self._wake.set()

    @contextmanager
    def kept_current(self) -> Iterator[None]:
        stop = Event()
        Thread(target=self._watch, args=(stop,), name="cobid-rebuild", daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            self._wake.set()

    def _watch(self, stop: Event) -> None:
        seen = self.snapshot.index.generation if self.snapshot else None
        while not stop.is_set():
            self._wake.clear()
            if self.index_folder:
                with self._surviving():
                    before, seen = seen, None
                    if (seen := current_generation(self.index_folder)) != before:
                        self.rebuild()
            with self._surviving():
                if not self.working and self._inputs() != self._inputs_read:
                    self.rebuild()
            if (asked := self._asked) > self._done:
                with self._surviving():
                    self._renew(asked)
                self._done = asked
            self._wake.wait(_POLL_SECONDS)

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """Whatever goes wrong, the data in use stay in use."""
        try:
            yield
        except (CobidError, OSError) as error:
            self._fail(error.message.worded("page") if isinstance(error, CobidError) else str(error))
        except BaseException:  # a panic in Polars is no Exception
            _log.exception("The new data could not be loaded.")
            self._fail("Something went wrong inside cobid. The terminal that runs it has the details.")

    def _renew(self, asked: int) -> None:
        """Read the data and make the page's lists. Gives up if more files have come since `asked`."""
        self.steps = []
        if self._client:
            vars(self).pop("described_sources", None)
        with listening(listener := Progress(self.steps)):
            snapshot = self._read()
        if snapshot and not self.index_folder and asked == self._asked:
            suggested(snapshot, "advice", Progress(self.steps))
        if asked == self._asked:
            self.notes = [self.dropped.without_folders(text) for text in listener.worded()]
            self._swap(snapshot)

    def _inputs(self) -> list[Any]:
        """The dropped files and the profiles, which another server or an editor may change."""
        folders = [
            self.folder.path,
            *self.folder.path.glob("account-*"),
            *self.sources,
            *(s.parent for s in self.sources),
        ]
        profiles = filter(Path.is_file, (folder / FILE_NAME for folder in folders))
        downloads = self._client and self._client.fingerprint(reviewed=False)
        return [downloads, *self.dropped.paths(), *((path, path.stat().st_mtime_ns) for path in profiles)]

    def _read(self) -> Snapshot | None:
        self._inputs_read = self._inputs()
        if not (sources := self.sources + self.dropped.paths()):
            return None
        with task("Reading the files"):
            snapshot = Snapshot(build(sources, **self._reading), self.folder)
            index = snapshot.index
            if index.profile.one_account and not index.generation and index.tables.downloads["guessed"].any():
                as_one: dict[str, Any] = self._reading | {"one_account": True}
                snapshot = Snapshot(build(sources, **as_one), self.folder)
        if index.generation:
            _warm(index.fit())  # a damaged index is found now, and never swapped in
        return snapshot

    def _swap(self, snapshot: Snapshot | None) -> None:
        self.snapshot, self.error = snapshot, None
        self.snapshots += snapshot is not None

    def _fail(self, message: str) -> None:
        message = self.dropped.without_folders(message)
        if message != self.error:
            note(f"The new data are not in use: {message}")
        self.error = message

    def _inspect(self, path: Path) -> Summary:
        with listening(listener := Notes("page")):
            return {"tables": inspect([path], **self._reading).to_dicts(), "notes": listener.worded()}


def _inspect_rivals(path: Path) -> Summary:
    with listening(listener := Notes("page")):
        sites = read_rankings([path]).group_by("rival").len("keywords").sort("rival")
    return {"tables": sites.to_dicts(), "notes": listener.worded()}


def _warm(index: Index) -> None:
    """Load the kernels, so that the first request does not wait for them."""
    with listening(Silent()), suppress(CobidError):
        index.suggest(index.tables.keywords["keyword"].head(1).to_list() or ["a"])
