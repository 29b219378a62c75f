"""`cobid export` and its Python twin: an upload, checked against the account and kept in a review folder's record."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from cobid.account.accounts import Accounts
from cobid.core.errors import CobidError
from cobid.core.files import refuse_overwriting
from cobid.core.messages import Fix
from cobid.core.progress import note
from cobid.export import Upload, write_undo
from cobid.export.problems import FINE
from cobid.export.upload import accounts_of, inputs_of, listed, write_checked
from cobid.options.declare import function_of
from cobid.options.export import RecordedExportOptions
from cobid.reports.tables import Tables
from cobid.review.folder import ReviewFolder


@function_of(RecordedExportOptions)
def write_upload(options: RecordedExportOptions) -> Upload:
    """Write the results of `advise`, `suggest`, `negatives`, `plan` and others as a file that a platform takes.

    Each advertiser gets a file of its own. Where there are several files they are written beside `output`, or into it
    if it ends in `.zip`.
    """
    refuse_overwriting(Path(options.output), inputs_of(options))
    accounts = _accounts(options)
    if options.decisions is None:
        return write_checked(replace(options, account=accounts))
    folder = _folder(options)
    with folder.sending():
        remembering = Accounts(accounts.tables, accounts.profile, None if options.again else folder.memory(accounts))
        if options.undo:
            rows = folder.undoable(accounts, options.undo, list(map(int, options.lines)) or None)
            upload = write_undo(rows, options.to, options.output, remembering)
            folder.undo(accounts, options.undo, upload.checked.filter(FINE | pl.col("done"))["line"].to_list())
            return upload
        upload = write_checked(replace(options, account=remembering))
        try:
            folder.remember_choices(accounts, upload.marked, upload.sent)
            if upload.sent.is_empty():
                return upload
            number = folder.record(accounts, upload.sent, platform=options.to, files=upload.files)
        except BaseException:  # a file that is not on record would be written again next week
            for file in upload.files:
                file.unlink()
            raise
    note(f"Recorded as upload {number}.", Fix("To reverse it, export with {undo:{number}}.", values={"number": number}))
    return replace(upload, number=number)


def _accounts(options: RecordedExportOptions) -> Accounts:
    if isinstance(options.account, Accounts | Tables) or not listed(options.account):
        return accounts_of(options)
    from cobid.index import Index, build

    index = options.account if isinstance(options.account, Index) else build(options.account, encoding=options.encoding)
    return index.accounts


def _folder(options: RecordedExportOptions) -> ReviewFolder:
    if options.undo and listed(options.tables):
        raise CobidError("An undo file is made from the record alone.", Fix("Give {undo} without a table."))
    if isinstance(options.decisions, ReviewFolder):
        return options.decisions
    path = Path(options.decisions)
    return ReviewFolder.existing(path) if options.undo or path.is_file() else ReviewFolder(path)
