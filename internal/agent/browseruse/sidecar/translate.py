"""browser-use's steps in errand's words."""

import masking
from browser_use.agent.views import ActionResult, AgentOutput
from browser_use.dom.views import EnhancedDOMTreeNode
from browser_use.tools.registry.views import ActionModel
from channel import Message

READING = {"extract", "search_page", "find_elements", "dropdown_options"}
FIELDS = {"textbox", "searchbox", "spinbutton", "combobox"}


def split(model: ActionModel) -> tuple[str, Message]:
    """Returns an action's name and its parameters."""
    chosen = [(name, params) for name, params in model.model_dump(exclude_unset=True).items() if params is not None]
    return chosen[0] if chosen else ("nothing", {})


def narration(output: AgentOutput) -> str:
    return "\n".join(filter(None, [output.evaluation_previous_goal, output.memory, output.next_goal]))


def actions(output: AgentOutput, attempts: list[tuple[Message, Message]]) -> Message:
    """Returns a step's actions and outcomes, with those that browser-use did not get to."""
    skipped = {"cause": "skipped", "message": "not carried out, because an earlier action failed or changed the page"}
    rest = [(action(*split(model), {}), skipped) for model in output.action[len(attempts) :]]
    pairs = [(what, result) for what, result in attempts + rest if what["type"] != "done"]
    return {"actions": [what for what, _ in pairs], "outcomes": [result for _, result in pairs]}


def action(name: str, params: Message, paths: dict[str, str]) -> Message:
    """Returns errand's action for one of browser-use's. One that has none keeps its name."""
    found: Message = {"type": name, "raw": {name: dict(params)}}
    if params.get("index"):
        found["target"] = {"ref": str(params["index"])}
    elif params.get("coordinate_x") is not None and params.get("coordinate_y") is not None:
        found["target"] = {"point": {"x": params["coordinate_x"], "y": params["coordinate_y"]}}
    match name:
        case "input":
            kind = "fill" if params.get("clear", True) else "append"
            found |= {"type": kind, "text": masking.to_braces(params["text"])}
        case "select_dropdown":
            found |= {"type": "select", "text": params["text"]}
        case "upload_file":
            names = {path: name for name, path in paths.items()}
            found |= {"type": "upload", "text": names.get(params["path"], params["path"])}
        case "send_keys":
            found |= {"type": "press", "key": params["keys"]}
        case "navigate":
            found |= {"type": "new_tab" if params.get("new_tab") else "navigate", "url": params["url"]}
        case "go_back":
            found["type"] = "back"
        case "switch" | "close":
            found |= {"type": f"{name}_tab", "tab": params["tab_id"]}
        case "scroll":
            found["direction"] = "down" if params.get("down", True) else "up"
        case "wait":
            found["seconds"] = params.get("seconds", 3)
        case _ if name in READING:
            found["type"] = "read"
        case _ if name != "click":
            # Loops are found by comparing actions, so it needs what tells it from another.
            found["text"] = " ".join(str(value) for value in params.values() if isinstance(value, str))
    return found


def element(index: object, node: EnhancedDOMTreeNode) -> Message:
    role = node.ax_node and node.ax_node.role or node.tag_name
    name = node.ax_node and node.ax_node.name or node.get_all_children_text(max_depth=3)
    found: Message = {"ref": str(index), "role": role, "name": " ".join(name.split())}
    if role in FIELDS:
        found["can"] = ["select" if node.tag_name == "select" else "fill"]
    if box := node.absolute_position:
        found["box"] = {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
    return found


def outcome(result: ActionResult, *, stale: bool) -> Message:
    if stale:  # which it tells its model, but does not call an error
        return {"cause": "stale", "message": result.error or result.extracted_content or ""}
    if result.error:
        return {"cause": "invalid", "message": result.error}
    where = result.metadata or {}
    for verb in ("click", "input"):
        if f"{verb}_x" in where:
            return {"point": {"x": where[f"{verb}_x"], "y": where[f"{verb}_y"]}}
    return {}
