"""The package's exceptions."""

import warnings
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError


class OutputError(Exception):
    """A file is missing, damaged or unfinished, or is no output."""


class StudyError(Exception):
    """A study cannot start or go on."""


class TableError(Exception):
    """A mixing table cannot be made, written or read."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in whatever a library makes of its damage."""
    try:
        yield
    except FileNotFoundError as error:
        raise OutputError(f"{path} is missing. Copy the whole folder of the run.") from error
    except (OSError, LookupError, ValueError, RuntimeError, ParseError, zlib.error) as error:
        raise OutputError(f"{path} is damaged or unfinished: {error}") from error


def warn_of_missing(folder: Path, names: Collection[str]) -> None:
    """People delete outputs to save space, so the others open without them."""
    if names:
        warnings.warn(
            f"{folder} lacks {len(names)} of the outputs that it lists, up to {max(names)}. "
            "They are left out.",
            stacklevel=3,
        )
