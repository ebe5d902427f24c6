"""JSON and XML as one kind of tree, in which every object knows its line."""

import io
import json
import re
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from protoagent.sdk import one_line, shorten

MAX_NESTING = 64

_JSON_TOKEN = re.compile(r'[{}\[\]]|"name"\s*:|"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_XML_LISTS = frozenset(
    ["affects", "authors", "components", "dependencies", "properties", "references", "versions", "vulnerabilities"]
)


class Unreadable(Exception):
    """`cause` finishes a sentence that starts with the file's name."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.cause, self.line = cause, line


class Node(dict[str, Any]):
    """An object from someone else's file: a value of the wrong type reads as an absent one."""

    line = 1
    """Where its name is, or else where it starts."""

    def text(self, key: str) -> str:
        return _text(self.get(key))

    def texts(self, key: str) -> list[str]:
        return [text for item in self._items(key) if (text := _text(item))]

    def node(self, key: str) -> "Node":
        return next(iter(self.nodes(key)), Node())

    def nodes(self, key: str) -> list["Node"]:
        return [item for item in self._items(key) if isinstance(item, Node)]

    def _items(self, key: str) -> list[Any]:
        value = self.get(key)
        return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    return shorten(one_line(value), 1000) if isinstance(value, str) else ""


def decode(data: bytes) -> str:
    """Lines end in LF."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read()


def read_json(text: str) -> Any:
    """Numbers stay as they were written, since 1.10 is a version."""
    lines = iter(_object_lines(text))

    def located(values: dict[str, Any]) -> Node:
        node = Node(values)
        node.line = next(lines)
        return node

    try:
        return json.loads(text, object_hook=located, parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        line = min(error.lineno, text.rstrip().count("\n") + 1)
        raise Unreadable(f"is not valid JSON ({error.msg.removesuffix(' at')})", line) from None


def _object_lines(text: str) -> list[int]:
    """The line of each object, in the order in which they close: the order in which the parser hands them over."""
    opened: list[int] = []
    closed, line, counted = [], 1, 0
    for found in _JSON_TOKEN.finditer(text):
        token = found[0]
        if token in ("}", "]"):
            start = opened.pop() if opened else line
            closed += [start] if token == "}" else []
        elif token[0] != '"' or (token[-1] == ":" and opened):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            if token[0] == '"':
                opened.pop()
            opened.append(line)
            if len(opened) > MAX_NESTING:
                raise Unreadable(f"is nested deeper than the limit of {MAX_NESTING}", line)
    return closed


@dataclass
class _Element:
    tag: str
    line: int
    attributes: dict[str, str]
    text: list[str] = field(default_factory=list)
    children: list[tuple[str, int, Any]] = field(default_factory=list)

    def value(self) -> Any:
        """A repeated tag gives a list, and so does a tag that only wraps others."""
        if self.tag in _XML_LISTS and not any(isinstance(value, str) for _, _, value in self.children):
            return [value for _, _, value in self.children]
        text = "".join(self.text).strip()
        if not self.children and (text or not self.attributes):
            return text
        grouped: dict[str, list[Any]] = {}
        for tag, _, value in self.children:
            grouped.setdefault(tag, []).append(value)
        node = Node(self.attributes | {tag: values if values[1:] else values[0] for tag, values in grouped.items()})
        node.line = next((line for tag, line, _ in self.children if tag in ("name", "artifactId")), self.line)
        return node


def read_xml(text: str) -> tuple[str, Node]:
    """The root's namespace, and the root. A document type is refused before any entity in it is read."""
    parser = expat.ParserCreate("utf-8", namespace_separator=" ")
    parser.buffer_text = True
    stack, namespaces = [_Element("", 1, {})], []
    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))

    def start(name: str, attributes: dict[str, str]) -> None:
        namespace, _, tag = name.rpartition(" ")
        if len(stack) == 1:
            namespaces.append(namespace)
        stack.append(_Element(tag, parser.CurrentLineNumber + skipped, attributes))
        if len(stack) > MAX_NESTING + 1:
            raise Unreadable(f"is nested deeper than the limit of {MAX_NESTING}", stack[-1].line)

    def end(_: str) -> None:
        element = stack.pop()
        stack[-1].children.append((element.tag, element.line, element.value()))

    def refuse(*_: object) -> None:
        raise Unreadable("has a DOCTYPE, which may define entities and is refused", parser.CurrentLineNumber + skipped)

    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse
    parser.CharacterDataHandler = lambda data: stack[-1].text.append(data)
    try:
        parser.Parse(body.rstrip(), True)
    except expat.ExpatError as error:
        raise Unreadable(f"is not valid XML ({expat.ErrorString(error.code)})", error.lineno + skipped) from None
    root = stack[0].children[0][2]
    return namespaces[0], root if isinstance(root, Node) else Node()
