"""A bound on the work of one check, since computer algebra can run for ever."""

import ctypes
import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an Exception, so that SymPy's own handlers let it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the block after this much processor time, so that a busy machine changes no verdict.

    A watching thread does it, because alarm signals exist neither on Windows nor outside the main thread.
    The garbage collector rests meanwhile: an exception that lands in one of its callbacks is lost.
    """
    worker = ctypes.c_ulong(threading.get_ident())
    deadline = time.process_time() + seconds
    running, collecting = True, gc.isenabled()
    finished, lock = threading.Event(), threading.Lock()

    def watch() -> None:
        while not finished.wait(0.05) and running:
            with lock:
                if running and time.process_time() > deadline:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(OutOfTime))

    try:
        gc.disable()
        threading.Thread(target=watch, daemon=True).start()
        yield
    finally:
        running = False  # Before any call, which OutOfTime could interrupt and so leave the watcher running.
        if collecting:
            gc.enable()
        with lock:
            finished.set()
