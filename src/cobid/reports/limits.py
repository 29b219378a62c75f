"""How much the readers take, and the refusal that a folder can pass over."""

from cobid.core.errors import CobidError

CELL_CHARACTERS = 10_000
AD_GROUP_KEYWORDS = 500_000  # platforms allow 20,000, but a plain table may list an ad's search terms
UNPACKED_BYTES = 16 << 30
WORKBOOK_BYTES = 2 << 30  # a workbook is held in memory whole
SHEET_CELLS = 100_000_000  # rows times columns, empty ones included
PARQUET_ROWS = 500_000_000
COLUMNS = 2_000  # of JSON, Parquet and frames
JSON_DEPTH = 20
ARCHIVE_FILES = 10_000
ARCHIVE_DEPTH = 3
# Reports pack about 10 to 1. Past ANY_RATIO_BYTES, a far tighter archive is refused before it fills the disk.
PACKING_RATIO = 200
ANY_RATIO_BYTES = 256 << 20


class NotData(CobidError):
    """A file that is whole, but holds nothing for cobid. Among other files it gets a note, and alone an error."""


def check_unpacked(name: str, unpacked: int, packed: int, most: int = UNPACKED_BYTES) -> None:
    limit = min(most, max(ANY_RATIO_BYTES, PACKING_RATIO * packed))
    if unpacked > limit:
        raise CobidError(
            f"{name} unpacks to more than {limit >> 20:,} MB, the limit for a file of its size. "
            "If it is real data, unpack it or save it as CSV first."
        )
