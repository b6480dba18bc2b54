"""One run of browser-use in errand's browser."""

import asyncio
from typing import Any

import masking
import models
import translate
from actions import WatchedTools
from browser_use.agent.service import Agent
from browser_use.agent.views import AgentOutput
from browser_use.browser.views import BrowserStateSummary
from browser_use.browser.watchdogs.aboutblank_watchdog import AboutBlankWatchdog
from channel import Channel, Message


async def no_screensaver(self: AboutBlankWatchdog) -> None:
    """Stands in for the animation on blank tabs, which loads a logo from its vendor."""


# There is no setting for it.
AboutBlankWatchdog._show_dvd_screensaver_on_about_blank_tabs = no_screensaver  # type: ignore[method-assign]


class Recalled(Exception):
    """errand has ended the run."""


class Guest(Agent[None, Any]):
    """An agent in a browser that it does not own."""

    async def close(self) -> None:
        # Agent.close also takes the bus's queue away. If a late event has restarted the bus
        # meanwhile, the bus then fails in a loop that never yields, and the process freezes.
        await self.browser_session.event_bus.stop(timeout=1)
        await self.browser_session.reset()  # drops the connection, and leaves the tabs


async def drive(start: Message, channel: Channel) -> Message:
    """Makes the run that start describes, and returns its end message."""
    heart = asyncio.create_task(channel.beat())
    options = start["options"]
    secrets = await channel.secrets_for(start["entryUrl"])
    masking.secrets.set(secrets)
    tools = WatchedTools(channel, start.get("paths", {}))
    reporter = Reporter(channel, tools)
    browser = masking.MaskedSession(  # type: ignore[call-arg]  # mypy misses the inherited __init__
        cdp_url=start["cdp"],
        keep_alive=True,  # errand still has to grade the page
        # Only with both does it leave the viewport as errand set it.
        headless=False,
        no_viewport=True,
        highlight_elements=False,  # the marks would count as changes of the page
    )
    side = models.connect(start, channel, side=True)
    agent = Guest(
        task=masking.to_tags(start["task"], secrets),
        llm=models.connect(start, channel, side=False),
        page_extraction_llm=side,  # it also compacts the history
        judge_llm=side,
        browser=browser,
        tools=tools,
        extend_system_message=options.get("prompt"),
        use_vision=options["vision"] and not secrets,  # its screenshots are not masked
        use_judge=options["ownJudge"],
        sensitive_data=dict(secrets) or None,
        available_file_paths=list(tools.paths.values()),
        directly_open_url=False,  # every agent starts on the page that errand has set up
        llm_timeout=models.NO_TIMEOUT,
        step_timeout=models.NO_TIMEOUT,
        register_new_step_callback=reporter.decided,
        enable_signal_handler=False,
    )
    try:
        # It allows no action in its own last step, so errand ends the run before that one.
        await agent.run(max_steps=start["maxSteps"] + 1, on_step_end=reporter.step_ended)
    except Recalled:
        return {"type": "end"}
    finally:
        heart.cancel()
    return ending(agent)


def ending(agent: Agent[None, Any]) -> Message:
    history = agent.history
    if not history.is_done():
        if agent.state.stopped:
            raise ConnectionError("browser-use lost its connection to the browser")
        return {"type": "end", "status": "stuck", "reason": f"browser-use gave up: {last_error(agent)}"}
    end = {"type": "end", "answer": history.final_result() or ""}
    if not history.is_successful():
        end |= {"status": "stuck", "reason": "browser-use said that it did not succeed"}
    return end


def last_error(agent: Agent[None, Any]) -> str:
    return next((result.error for result in agent.state.last_result or [] if result.error), "")


class Reporter:
    """Tells errand of each step, and waits until it has pictured the page."""

    def __init__(self, channel: Channel, tools: WatchedTools) -> None:
        self._channel = channel
        self._tools = tools
        self._decision: tuple[str, AgentOutput] | None = None

    def decided(self, state: BrowserStateSummary, output: AgentOutput, _step: int) -> None:
        self._decision = state.dom_state.llm_representation(), output

    async def step_ended(self, agent: Agent[None, Any]) -> None:
        step: Message = {"type": "step", "last": agent.history.is_done()}
        attempts = self._tools.take_attempts()
        if self._decision:
            saw, output = self._decision
            step |= {"saw": saw, "text": translate.narration(output)} | translate.actions(output, attempts)
        else:
            step["text"] = f"browser-use made no decision: {last_error(agent)}"
        self._decision = None
        if (await self._channel.ask(step))["type"] == "stop":
            raise Recalled
