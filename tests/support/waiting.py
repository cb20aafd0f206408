import time


def wait_until(condition, what="the condition", seconds=90, pause=0.2):
    """Returns the first true value of `condition()`, or fails."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}"
        time.sleep(pause)
    return value
