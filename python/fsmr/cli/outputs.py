"""All of a command's outputs as one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TypeVar

from ..errors import FsmrError
from ..events import Event
from ..io import Output, Source, open_output, open_source
from ..io.outputs.drops import Drops
from ..status import Status

Item = TypeVar("Item")


class Setbacks:
    """Lets a live watch outlast a failed write. Each is reported, and the command fails when it ends."""

    def __init__(self) -> None:
        self._drops, self._last = Drops("carrying on"), ""

    def note(self, error: FsmrError) -> None:
        self._last = str(error)
        self._drops.add(self._last)

    def outlasting(self, write: Callable[[Item], None]) -> Callable[[Item], None]:
        def attempt(item: Item) -> None:
            try:
                write(item)
            except FsmrError as error:
                self.note(error)

        return attempt

    def check(self) -> None:
        if self._last:
            raise FsmrError(f"{self._last}; writes that failed: {self._drops.count:,}")


class Outputs(Output):
    """Without `setbacks` any failure is raised; with them, only one that leaves no output working."""

    def __init__(self, outputs: list[Output], setbacks: Setbacks | None) -> None:
        self._outputs, self._setbacks = outputs, setbacks

    def write(self, event: Event) -> None:
        self._on_each(lambda output: output.write(event))

    def write_status(self, status: Status) -> None:
        self._on_each(lambda output: output.write_status(status))

    def flush(self) -> None:
        self._on_each(lambda output: output.flush())

    def _on_each(self, step: Callable[[Output], None]) -> None:
        errors = []
        for output in self._outputs:
            try:
                step(output)
            except FsmrError as error:
                errors.append(error)
        for failure in errors:
            if self._setbacks is None or len(errors) == len(self._outputs):
                raise failure
            self._setbacks.note(failure)


@contextmanager
def open_outputs(
    targets: Iterable[str] | None, opener: Callable[[str], Source] = open_source, setbacks: Setbacks | None = None
) -> Iterator[Output]:
    """Each target once. All are closed at the end, even if one fails."""
    with ExitStack() as stack:
        unique = dict.fromkeys(targets or ())
        yield Outputs([stack.enter_context(closing(open_output(target, opener))) for target in unique], setbacks)
