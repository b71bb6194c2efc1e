"""The time limit stops its block, and nothing else."""

import gc
import time

import pytest

from nnlib.symbolic.budget import OutOfTime, time_limit


def test_the_limit_never_lands_in_a_callback_of_the_collector():
    interrupted = []

    def slow(phase, info):
        try:
            time.sleep(0.02)
        except OutOfTime:
            interrupted.append(phase)
            gc.callbacks.remove(slow)

    gc.callbacks.append(slow)
    try:
        with pytest.raises(OutOfTime), time_limit(0):
            kept = []
            while True:
                kept.append([])
    finally:
        if not interrupted:
            gc.callbacks.remove(slow)
    assert not interrupted
    assert gc.isenabled()


def test_a_collector_that_was_off_stays_off():
    gc.disable()
    try:
        with time_limit(1):
            pass
        assert not gc.isenabled()
    finally:
        gc.enable()
