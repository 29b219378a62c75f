"""The `cobid` command, and how its failures reach the user."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from cobid.cli.terminal import Terminal
from cobid.core.errors import CobidError
from cobid.core.progress import listening

COMMANDS = [
    "suggest",
    "competitors",
    "negatives",
    "export",
    "serve",
    "inspect",
    "build",
    "similar",
    "topics",
    "evaluate",
]

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for name in COMMANDS:
    if find_spec(f"cobid.cli.{name}"):
        command = getattr(import_module(f"cobid.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"cobid {version('cobid')}")
        raise typer.Exit


@app.callback()
def _cobid(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Keywords to add, rivals to target and negatives to block, from the files that you already have."""


def main() -> None:
    terminal = Terminal()
    try:
        with listening(terminal):
            app(prog_name="cobid")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (CobidError, OSError) as error:
        terminal.note(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        terminal.note("Error: out of memory. Use a machine with more, or split the input.")
        sys.exit(2)
