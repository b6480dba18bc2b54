"""browser-use's model clients, pointed at errand's gateway."""

from typing import Any, cast

import anthropic
import openai
from browser_use.llm.anthropic.chat import ChatAnthropic
from browser_use.llm.base import BaseChatModel
from browser_use.llm.openai.chat import ChatOpenAI
from channel import Channel, Message

# errand keeps the time. It knows when a call only waits for a slot or a retry, and a
# call that was given up for that would be paid twice.
NO_TIMEOUT = 24 * 3600


def connect(start: Message, channel: Channel, *, side: bool) -> BaseChatModel:
    """Returns a client for the run's steps, or for the calls beside them."""
    client: Any = configure(start, side=side)
    invoke = client.ainvoke
    client.ainvoke = lambda *args, **kwargs: channel.wait_for(invoke(*args, **kwargs))
    return cast(BaseChatModel, client)


def configure(start: Message, *, side: bool) -> BaseChatModel:
    model, options = start["model"], start["options"]
    effort, reasoning = options.get("effort"), options["reasoning"]
    settings: dict[str, Any] = {
        "model": model["id"],
        "base_url": model["baseUrl"],
        "api_key": model["token"],
        "default_headers": {"X-Errand-Purpose": "side"} if side else None,
        "timeout": NO_TIMEOUT,
        "max_retries": 0,  # the gateway retries
    }
    # Without an HTTP client, browser-use makes one for each call and drops it. Collecting
    # one closes its descriptor twice, and a call that has been given the same number hangs.
    if model["provider"] == "anthropic":
        settings["http_client"] = anthropic.DefaultAsyncHttpxClient()
        # With thinking it stops forcing its tool, which the newest models refuse.
        return ChatAnthropic(
            thinking={"type": "adaptive"} if reasoning else None,
            output_config={"effort": effort} if effort else None,
            **settings,
        )
    settings["http_client"] = openai.DefaultAsyncHttpxClient()
    if reasoning:
        # It sends a temperature to each model that is not on this list.
        settings["reasoning_models"] = [model["id"]]
    if effort:
        settings["reasoning_effort"] = effort
    return ChatOpenAI(**settings)
