"""`cobid suggest`, on this machine or on Spark."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from cobid.cli import tables
from cobid.cli.options import Format, reading, with_options
from cobid.cli.similar import Addresses, Engine, Master, OutputAddress, check_local
from cobid.core.errors import CobidError
from cobid.core.files import refuse_overwriting
from cobid.core.progress import note, task
from cobid.options.reading import ReadOptions
from cobid.options.suggest import SuggestOptions


@with_options(SuggestOptions, ReadOptions)
def suggest(
    sources: Addresses,
    output: OutputAddress = None,
    format: Format = None,
    engine: Engine = "local",
    master: Master = None,
    **options: Any,
) -> None:
    """Suggest keywords for each ad group, with the reason for each."""
    if engine == "spark":
        _on_spark(sources, output, format, master, options)
        return
    check_local([*sources, output or ""], master)
    with ExitStack() as stack:
        if options["method"] in (None, "best"):
            from cobid.suggest.wording.compare import compiling_ahead

            stack.enter_context(compiling_ahead())
        tables.suggest(list(map(Path, sources)), None if output is None else Path(output), format, **options)


def _on_spark(
    sources: list[str], output: str | None, format: str | None, master: str | None, options: dict[str, Any]
) -> None:
    """The executors write to a URI. A plain path gets one file, by way of the driver."""
    from cobid.index.store import is_index
    from cobid.output import check, emit
    from cobid.reports import phrases_in
    from cobid.spark import results, session
    from cobid.spark.storage import Location, is_uri, local_path
    from cobid.spark.suggesting import Suggestions

    index, encoding, file = local_path(sources[0]), reading(options)["encoding"], None
    if len(sources) > 1 or (index is not None and not is_index(index)):
        raise CobidError("On Spark, suggest takes one index.", "Make it with: cobid build FILE... -o network.cobid")
    if output is None or not is_uri(output):
        file = None if output is None else Path(output)
        check(file, format)
        refuse_overwriting(file, filter(None, [index, options["candidates"]]))
    if options["candidates"]:
        options["candidates"] = phrases_in(options["candidates"], encoding)
    chosen = SuggestOptions(**{name: value for name, value in options.items() if value is not None})
    with session(master) as spark, task("Suggesting keywords on Spark"):
        if output is None or file is not None:
            emit(Suggestions(spark, sources[0], chosen).batches(), file, format)
            return
        folder = Location(spark, output)
        format = results.check_table(folder, format, sources)
        results.save_table(Suggestions(spark, sources[0], chosen), folder, format)
        note(f"Wrote the folder {output}.")
