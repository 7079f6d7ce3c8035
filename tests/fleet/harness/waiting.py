"""Polling, with a deadline that a sanitizer build on a busy machine still meets."""

import time

PATIENCE = 60


def wait_until(condition, what, seconds=PATIENCE):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + seconds
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


def sleep_until(epoch_seconds):
    time.sleep(max(0, epoch_seconds - time.time()))
