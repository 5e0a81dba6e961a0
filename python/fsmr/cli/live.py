"""`fsmr live`."""

import math
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import FsmrError
from .clips import saving
from .extracts import Extracts
from .keep import Keep
from .live_input import Listening
from .options import JsonOption, Model, OutputOption
from .outputs import Setbacks, open_outputs
from .printing import complain
from .scan import Watch
from .signals import stopping

if TYPE_CHECKING:
    from ..gui.window import Window
    from ..live.intake import Intake

GUI_LIBRARY = Path("site.fsmr")  # what a click teaches must not be lost for want of an option


def live(
    listening: Listening,
    model: Model,
    watch: Watch,
    extracts: Extracts,
    keep: Keep,
    duration: Annotated[float | None, Option(metavar="SECONDS", help="Stop after this long.")] = None,
    json: JsonOption = False,
    output: OutputOption = None,
    gui: Annotated[bool, Option("--gui", help="Show the waterfall, where a click teaches a signal.")] = False,
) -> None:
    """Find and name the signals at a radio, as they happen."""
    from ..live.intake import Intake
    from ..live.session import Session
    from ..live.timing import limited
    from ..pipeline.clock import Clock
    from ..pipeline.monitor import Monitor
    from .live_table import LiveTable

    if duration is not None and not 0 < duration < math.inf:
        raise FsmrError(f"--duration {duration:g}: not a length of time; give seconds, such as 60")
    ignored, (save, clip_samples), stop = watch.ignored(), saving(extracts, keep), threading.Event()
    targets, intake, setbacks = [*(output or ()), *["-"] * json], Intake(stop), Setbacks()
    save = save and setbacks.outlasting(save)
    window = _window(model, intake) if gui else None
    monitor = Monitor(
        window.recognizer if window else model.recognizer(),
        on_clip=window.keeping(save) if window else save,
        clip_samples=max(clip_samples, window.clip_samples if window else 1),
        ignore=ignored,
        shed=True,
        threads=watch.threads,
        clock=Clock(intake.now),
    )
    with ExitStack() as stack:
        outputs = stack.enter_context(open_outputs(targets, listening.source, setbacks))
        monitor.on_status = outputs.write_status
        # Last, since an rtl_tcp server piles up samples of its old frequency from the moment that it is opened.
        stream = stack.enter_context(listening.stream())
        reports = [outputs.write, *([window.signals.add_event] if window else [])]
        stack.enter_context(stopping(stop))
        if "-" in targets:
            complain(f"listening to {stream.title}")
        else:
            reports.append(stack.enter_context(closing(LiveTable(stream.title))).write)
        session = Session(monitor, reports, stream.covers, [window.picture] if window else [])
        items = intake.read(limited(stream.items, duration) if duration else stream.items)
        stack.callback(items.close)
        if window:
            window.run(f"fsmr live: {stream.title}", lambda: session.run(items), stop, linger=duration is None)
        else:
            session.run(items)
    setbacks.check()


def _window(model: Model, intake: "Intake") -> "Window":
    """Its library may be a new one, which the first click creates."""
    from ..gui.window import Window
    from ..recognition.library import Library
    from ..recognition.recognizer import Recognizer

    library, backbone = Library(model.library or GUI_LIBRARY), model.backbone and model.backbone.expanduser()
    recognizer = Recognizer(library, head=model.head, backbone=backbone, runtime=model.runtime)
    return Window(recognizer, library, intake.now)
