"""The program's side of errand's agent protocol."""

import asyncio
import json
import time
from collections.abc import Awaitable
from typing import Any, TextIO, TypeVar

Message = dict[str, Any]
T = TypeVar("T")

HEARTBEAT = 1  # seconds

# After so many seconds of neither a step nor a model call, the heartbeat stops, and
# errand takes the sidecar for hung. A turning event loop alone does not show progress.
STALL = 120


class Channel:
    def __init__(self, incoming: TextIO, outgoing: TextIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._waits = 0
        self._progressed = 0.0

    def greet(self) -> None:
        self.send({"type": "hello", "protocol": 1, "reusable": True, "heartbeat": HEARTBEAT})

    def send(self, message: Message) -> None:
        print(json.dumps(message), file=self._outgoing, flush=True)

    def receive(self) -> Message:
        """Returns errand's next message, or an empty one once it has hung up."""
        message: Message = json.loads(self._incoming.readline() or "{}")
        return message

    async def beat(self) -> None:
        """Gives signs of life for as long as the run gets on."""
        self._progressed = time.monotonic()
        while True:
            if self._waits or time.monotonic() - self._progressed < STALL:
                self.send({"type": "alive"})
            await asyncio.sleep(HEARTBEAT)

    async def wait_for(self, reply: Awaitable[T]) -> T:
        """Waits for errand or for a model, which is no stall however long it takes."""
        self._waits += 1
        try:
            return await reply
        finally:
            self._waits -= 1
            self._progressed = time.monotonic()

    async def ask(self, message: Message) -> Message:
        self.send(message)
        return await self.wait_for(asyncio.to_thread(self.receive))

    async def secrets_for(self, url: str) -> dict[str, str]:
        """Returns the secrets that may be entered on a page."""
        secrets: dict[str, str] = (await self.ask({"type": "reveal", "url": url}))["secrets"]
        return secrets
