"""browser-use's own tools, held to errand's rules for secrets and files."""

from typing import Any

import masking
import translate
from browser_use.agent.views import ActionResult
from browser_use.browser import BrowserSession
from browser_use.dom.views import EnhancedDOMTreeNode
from browser_use.tools.registry.views import ActionModel
from browser_use.tools.service import Tools
from channel import Channel, Message


class Forbidden(Exception):
    """An action that the task does not allow."""


class WatchedTools(Tools[None]):
    """Notes what each action aimed at and what came of it."""

    def __init__(self, channel: Channel, paths: dict[str, str]) -> None:
        super().__init__()
        self.paths = paths
        self._channel = channel
        self._attempts: list[tuple[Message, Message]] = []

    def take_attempts(self) -> list[tuple[Message, Message]]:
        """Returns the actions since the last call, each with its outcome."""
        attempts, self._attempts = self._attempts, []
        return attempts

    async def act(
        self, action: ActionModel, browser_session: BrowserSession, *args: Any, **context: Any
    ) -> ActionResult:
        name, params = translate.split(action)
        index = params.get("index")
        node = await browser_session.get_element_by_index(index) if index else None
        recorded = translate.action(name, params, self.paths)
        outcome: Message = {"element": translate.element(index, node)} if node else {}
        self._attempts.append((recorded, outcome))

        # browser-use would fill secrets into any action, and on any port of a host.
        secrets, context["sensitive_data"] = context.get("sensitive_data"), None
        try:
            if name == "input" and node and secrets:
                params["text"] = masking.to_tags(params["text"], secrets)
                context["sensitive_data"] = await self._secrets_for(params["text"], node, browser_session)
            elif name == "upload_file":
                params["path"] = self._path_of(params["path"])
            checked = type(action).model_validate({name: params}) if name in ("input", "upload_file") else action
            result: ActionResult = await super().act(checked, browser_session, *args, **context)
        except Forbidden as refusal:
            outcome |= {"cause": "forbidden", "message": str(refusal)}
            return ActionResult(error=str(refusal))
        except Exception as error:
            outcome |= translate.outcome(ActionResult(error=repr(error)), stale=False)
            raise
        if secrets and name in translate.READING | {"evaluate"} and result.extracted_content:
            result.extracted_content = masking.after_cuts(result.extracted_content)
        result.error = result.error and masking.before_cuts(result.error)
        outcome |= translate.outcome(result, stale=bool(index) and node is None)
        return result

    async def _secrets_for(self, text: str, field: EnhancedDOMTreeNode, browser: BrowserSession) -> dict[str, str]:
        url = await address_of(field, browser)
        allowed = await self._channel.secrets_for(url)
        if refused := set(masking.TAG.findall(text)) - allowed.keys():
            raise Forbidden(f"the secret {min(refused)} may not be entered on this page")
        return allowed

    def _path_of(self, file: str) -> str:
        # In a browser that it did not launch, browser-use uploads whatever path it is given.
        path = self.paths.get(file, file)
        if path not in self.paths.values():
            raise Forbidden(f"{file} is not one of the task's files")
        return path


async def address_of(node: EnhancedDOMTreeNode, browser: BrowserSession) -> str:
    """Returns the address of the frame that holds a node. No page can redefine location."""
    session = await browser.cdp_client_for_node(node)
    send, session_id = session.cdp_client.send, session.session_id
    found = await send.DOM.resolveNode({"backendNodeId": node.backend_node_id}, session_id)
    answer = await send.Runtime.callFunctionOn(
        {"objectId": found["object"]["objectId"], "functionDeclaration": "() => location.href", "returnByValue": True},
        session_id,
    )
    return str(answer["result"].get("value"))
