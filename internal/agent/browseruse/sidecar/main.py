"""Runs browser-use for errand, one run after another. errand starts it in an empty folder."""

import asyncio
import gc
import os
import sys
import tempfile
import traceback
from collections.abc import Coroutine

from channel import Channel, Message

# browser-use reads these when it is imported.
QUIET = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_CLOUD_HINTS": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_DISABLE_EXTENSIONS": "1",
    "BROWSER_USE_CALCULATE_COST": "false",
    "BROWSER_USE_LOGGING_LEVEL": "result",
    "PYTHON_DOTENV_DISABLED": "1",
    # The gateway and the browser are on this machine, whatever proxy the system names.
    "NO_PROXY": "*",
}


def serve(channel: Channel) -> None:
    # These are imported only now that the environment is set.
    from bubus import EventBus  # type: ignore[import-untyped]
    from run import drive

    home = os.getcwd()
    channel.greet()
    while start := channel.receive():
        with tempfile.TemporaryDirectory(dir=home, ignore_cleanup_errors=True) as folder:
            tempfile.tempdir = folder
            channel.send(run_alone(drive(start, channel)))
            tempfile.tempdir = home
        # Each of browser-use's event buses also works on the events of all others.
        EventBus.all_instances.clear()
        gc.collect()  # so that what is left of a run is not finalised in the middle of the next


def run_alone(run: Coroutine[None, None, Message]) -> Message:
    """Gives a run an event loop of its own, so that none of its tasks lives on into the next."""
    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(run)
    except Exception as error:
        traceback.print_exc()
        return {"type": "error", "message": f"{type(error).__name__}: {error}"}
    finally:
        # asyncio.run would wait for them all, and some do not let themselves be cancelled.
        if left := asyncio.all_tasks(loop):
            for task in left:
                task.cancel()
            loop.run_until_complete(asyncio.wait(left, timeout=0.2))
        loop.close()


def main() -> None:
    # The protocol keeps the standard output to itself.
    channel = Channel(sys.stdin, os.fdopen(os.dup(1), "w", encoding="utf-8"))
    os.dup2(2, 1)
    os.environ.update(QUIET, BROWSER_USE_CONFIG_DIR=os.path.abspath("config"))
    tempfile.tempdir = os.getcwd()
    serve(channel)
    os._exit(0)  # browser-use leaves threads that a regular exit would wait for


if __name__ == "__main__":
    main()
