"""Long runs leave Python free, and can be stopped."""

import _thread
import io
import signal
import threading
from typing import Any

import pytest

import blockshift

ENDLESS: dict[str, Any] = {"method": "lrt", "permutations": 1_000_000, "no_early_stop": True, "threads": 1}


def test_another_thread_can_interrupt_a_run(stack: Any) -> None:
    # A job in a shell's background ignores Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started = threading.Event()

    def press_ctrl_c() -> None:
        started.wait()
        _thread.interrupt_main()

    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        blockshift.detect(stack, progress=lambda *_: started.set(), **ENDLESS)


def test_a_progress_function_is_told_the_stage_and_can_stop_the_run(stack: Any) -> None:
    def stop(stage: str, done: int, total: int) -> None:
        raise InterruptedError(f"{stage} of {total}")

    with pytest.raises(InterruptedError, match="permuting of 1000000"):
        blockshift.detect(stack, progress=stop, **ENDLESS)


def test_progress_is_shown_on_standard_error(stack: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    class Terminal(io.StringIO):
        def isatty(self) -> bool:
            return True

        def write(self, text: str) -> int:
            if "permuting" in text:
                raise InterruptedError(text)
            return len(text)

    monkeypatch.setattr("sys.stderr", Terminal())
    with pytest.raises(InterruptedError, match=r"permuting \d+/1000000"):
        blockshift.detect(stack, **ENDLESS)
