"""Where every command starts. It imports next to nothing, so that Ctrl-C is handled at once."""

import signal
import sys
from types import FrameType
from typing import NoReturn

from satdyn.errors import is_interrupt


def main(command: str, summary: str | None) -> NoReturn:
    stopped_by = signal.SIGINT

    def stop_as_on_ctrl_c(number: int, frame: FrameType | None) -> None:
        nonlocal stopped_by
        stopped_by = signal.SIGTERM
        # While requests run, asyncio has a handler of its own, which cancels them.
        handler = signal.getsignal(signal.SIGINT)
        (handler if callable(handler) else signal.default_int_handler)(number, frame)

    before = signal.signal(signal.SIGTERM, stop_as_on_ctrl_c)
    try:
        from satdyn.cli.jobs import run_command

        sys.exit(0 if run_command(command, summary) else 1)
    except (KeyboardInterrupt, Exception) as error:
        if not is_interrupt(error):
            raise
        print("\nStopped. What had ended is stored; the same command goes on.", file=sys.stderr)
        sys.exit(128 + stopped_by)
    finally:
        signal.signal(signal.SIGTERM, before)
