"""Secrets as placeholders: errand writes {{NAME}}, and browser-use <secret>NAME</secret>.

browser-use and the gateway mask whole values in what goes to the model. But browser-use
first shortens attributes, titles and results, and neither knows a part of a value. So
what it reads from the browser is masked here, before it is cut.
"""

import re
from collections.abc import Container
from contextvars import ContextVar
from typing import Any

from browser_use.browser import BrowserSession
from browser_use.browser.views import BrowserStateSummary
from cdp_use.client import CDPClient

TAG = re.compile(r"<secret>(\w+)</secret>")
BRACES = re.compile(r"\{\{ *(\w+) *\}\}")
ELLIPSIS = re.compile(r"(\n?\.\.\.)")

# browser-use cuts no text of up to this length. Those stay as they are, since a secret
# such as "password" is also a field's type.
NEVER_CUT = 30
# A shorter piece of a secret is more likely chance.
LEAST_PIECE = 4
PAGE_READS = {"DOM.getDocument", "DOMSnapshot.captureSnapshot", "Accessibility.getFullAXTree"}

# The run's values by name. Each of its tasks inherits them.
secrets: ContextVar[dict[str, str]] = ContextVar("secrets")


def to_tags(text: str, names: Container[str]) -> str:
    return BRACES.sub(lambda found: f"<secret>{found[1]}</secret>" if found[1] in names else found[0], text)


def to_braces(text: str) -> str:
    return TAG.sub(r"{{\1}}", text)


def before_cuts(text: str) -> str:
    """Masks a text that may yet be cut. A field or a page may have changed a value's case or white space."""
    if len(text) > NEVER_CUT:
        for name, value in sorted(secrets.get().items(), key=lambda item: -len(item[1])):
            if words := value.split():
                text = replace(text, r"\s*".join(map(re.escape, words)), "{{" + name + "}}")
    return text


def replace(text: str, value: str, placeholder: str) -> str:
    # A value may be part of a name, as "password" is of {{SHOP_PASSWORD}}.
    return re.sub(f"(?i)({value})|{BRACES.pattern}", lambda found: placeholder if found[1] else found[0], text)


def after_cuts(text: str) -> str:
    """Masks the pieces of secrets that touch an ellipsis, in a text that a script in the page has cut."""
    parts = ELLIPSIS.split(before_cuts(text))
    for name, value in secrets.get().items():
        for spelling in {value.strip(), " ".join(value.split())}:
            for i in range(0, len(parts), 2):
                parts[i] = without_pieces(parts[i], spelling, "{{" + name + "}}", i > 0, i < len(parts) - 1)
    return "".join(parts)


def without_pieces(text: str, value: str, placeholder: str, cut_before: bool, cut_after: bool) -> str:
    if cut_before and cut_after and len(text) >= LEAST_PIECE and text in value:
        return placeholder
    sizes = range(len(value), LEAST_PIECE - 1, -1)
    if cut_before and (size := next((n for n in sizes if text.startswith(value[-n:])), 0)):
        text = placeholder + text[size:]
    if cut_after and (size := next((n for n in sizes if text.endswith(value[:n])), 0)):
        text = text[:-size] + placeholder
    return text


def throughout(data: Any) -> Any:
    """Masks each text of a CDP result, but for the ids."""
    if isinstance(data, dict):
        return {key: value if key.endswith("Id") else throughout(value) for key, value in data.items()}
    if isinstance(data, list):
        return [throughout(item) for item in data]
    return before_cuts(data) if isinstance(data, str) else data


send_raw = CDPClient.send_raw


async def send_and_mask(self: CDPClient, method: str, params: Any = None, session_id: str | None = None) -> Any:
    result = await send_raw(self, method, params, session_id)
    return throughout(result) if method in PAGE_READS and secrets.get() else result


# browser-use makes its clients itself, also in mid-run.
CDPClient.send_raw = send_and_mask  # type: ignore[method-assign]


class MaskedSession(BrowserSession):
    """Also masks the tabs' titles, which come in events."""

    async def get_browser_state_summary(self, *args: Any, **kwargs: Any) -> BrowserStateSummary:
        state = await super().get_browser_state_summary(*args, **kwargs)
        state.title = before_cuts(state.title)
        for tab in state.tabs:
            tab.title = before_cuts(tab.title)
        return state
