"""The plan's diagram as a Mermaid flowchart."""

from collections.abc import Iterator
from typing import Any

from protoagent.sdk import one_line, shorten


def mermaid_lines(diagram: Any) -> Iterator[str]:
    """Held work has rounded ends, the longest open chain is thick, and a satisfied link is dotted."""
    by_board: dict[str, list[str]] = {}
    for index, box in enumerate(diagram["boxes"]):
        label = f'"{_text(shorten(box["title"], 80))}<br>{_text(box["feature"])}, {box["state"].replace("_", " ")}"'
        by_board.setdefault(box["board"], []).append(
            f"n{index}" + (f"([{label}])" if box["state"] == "held" else f"[{label}]")
        )
    yield "flowchart LR"
    for number, (board, boxes) in enumerate(by_board.items()):
        yield f'  subgraph b{number}["{_text(board)}"]'
        yield from (f"    {box}" for box in boxes)
        yield "  end"
    for arrow in diagram["arrows"]:
        line = "==>" if arrow["on_chain"] else "-.->" if arrow["status"] == "satisfied" else "-->"
        yield f"  n{arrow['blocker']} {line}|{arrow['status']}| n{arrow['waiter']}"


def _text(text: str) -> str:
    return "".join(it if it.isalnum() or it in " ,.-/" else f"#{ord(it)};" for it in one_line(text))
