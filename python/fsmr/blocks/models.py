"""How a block gets its recognizer."""

from os import PathLike
from typing import Any

from threadpoolctl import threadpool_limits

from ..recognition.library import Library
from ..recognition.recognizer import Recognizer


def block_recognizer(
    library: Library | str | PathLike[str] | None, head: str, backbone: str | PathLike[str] | None, runtime: str
) -> Recognizer:
    """Companion gives "" for no file. A library that is missing reads as empty, since a trainer may yet create it."""
    if not isinstance(library, Library):
        library = Library(library) if library else None
    recognizer = Recognizer(library, head=head, backbone=backbone or None, runtime=runtime)
    rest_blas()
    return recognizer


def rest_blas() -> None:
    """Between our small products, BLAS's pool would spin on every core that the other blocks need."""
    threadpool_limits(1, "blas")


def warn_if_missing(block: Any, recognizer: Recognizer) -> None:
    """Call this when the block starts: the path may also be a typing mistake."""
    library = recognizer.library
    if library is not None and not library.exists():
        block.logger.warn(f"{library.path}: no such library yet; only built-in labels apply until something is taught")
