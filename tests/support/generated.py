"""Seeded values for a JSON Schema: mostly ones that fit, and some that do not.

A value that could name a place or a command is never generated. It comes from `Confined`'s fixed lists.
"""

import re
from dataclasses import dataclass

# None of these is a URL, a host name or a command that does anything.
ODD_TEXT = [
    *("", " ", "\n", "\r\n", "\t", "\0", "a\0b", "\ufeffa", "\u202ea", "\u2028", "\x1b[2J", "\x7f", "\x85", "\uffff"),
    *("İ", "ß", "ǆ", "²", "٣", "①", "e\u0301", "😀", "\U0010ffff", "日本語", "\ud800", "a\udcffb"),
    *("-", "--x", ".", "..", "%", "%s", "%00", "{0}", "{{7*7}}", "'", '"', "\\", "<b>", "*", "[", "(", ",", "a,,b"),
    *(":", "a:b", "?", "#", "a/b", "null", "true", "NaN", "inf", "-1", "0", "1e400", "9" * 30, "9" * 5000),
    *("x" * 255, "é" * 249, "x" * 501, "x " * 40_000, "0001-01-01", "9999-12-31", "0001-01-01T00:00:00+23:59"),
]
ODD_NUMBERS = [0, -1, 1, 2, 0.5, -0.0, 1e-320, 1e308, 10**9, 2**31, 2**53 + 1, 2**63, -(2**63) - 1, 10**400]
ODD_SHAPES = [None, True, False, [], {}, [[]], [None], [{}], {"": None}, {"a": {"b": [1]}}, [1, "a"]]
ODD_LETTERS = "éİßд中😀\u0301\u200b\u00a0 \n_-,"

_PLACE = re.compile(r"url|uri|host|(^|_)(repo|repository|dir|folder|template)(_|$)|^(target|db)_")
_COMMAND = re.compile(r"gate|coder|command|cmd")
_DESCRIBED_AS_ONE = re.compile(r"\bURL\b|absolute path|shell command")


@dataclass(frozen=True)
class Confined:
    urls: list
    """Loopback servers that the test started."""
    paths: list
    """Under the test's folder."""

    def choices(self, key, schema):
        """The only values that `key` may take, or None if it may take any."""
        invalid = ["\0", [[]], {"": None}]
        key = key.lower()
        if key == "port":
            return [0, 0, 0, -1, 70_000, "x"]
        if key == "wait":  # A long wait is not a fault, only slow.
            return [False, 0, 0, 0, 0.01, -1, "x"]
        if _COMMAND.search(key):
            return ["true"] * 6 + invalid
        if "url" in key:
            return [*self.urls * 3, "http://", "http://[", *invalid]
        if _PLACE.search(key) or _DESCRIBED_AS_ONE.search(schema.get("description", "")):
            return [*self.paths * 2, *invalid]
        return None


class Generator:
    def __init__(self, random, confined, components):
        self.random = random
        self.known = {}
        """For a key, values that mean something to the daemon. A callable makes one."""
        self.oddness = 0.1
        self._confined = confined
        self._components = components

    def odd(self):
        return self.random.choice(self.random.choice([ODD_TEXT, ODD_TEXT, ODD_NUMBERS, ODD_SHAPES]))

    def text(self):
        if self.random.random() < 0.6:
            return self.random.choice(ODD_TEXT)
        return "".join(self.random.choices(ODD_LETTERS, k=self.random.randint(1, 12)))

    def value(self, schema, key=""):
        if choices := self._confined.choices(key, schema):
            return self.random.choice(choices)
        if self.random.random() < self.oddness:
            return self.odd()
        if self.known.get(key):
            known = self.random.choice(self.known[key])
            return known() if callable(known) else known
        return self._fitting(schema)

    def _fitting(self, schema):
        if "$ref" in schema:
            return self._fitting(self._components[schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return self._fitting(self.random.choice(schema["anyOf"]))
        if "enum" in schema or "const" in schema:
            return self.random.choice(schema.get("enum") or [schema["const"]])
        match schema.get("type"):
            case "object":
                return self._object(schema)
            case "array":
                return [self.value(schema.get("items", {})) for _ in range(self.random.randint(0, 3))]
            case "string":
                return self.text() if self.random.random() < 0.5 else f"word-{self.random.randint(0, 5)}"
            case "integer" | "number":
                edges = [it for name, it in schema.items() if name.lower().endswith(("minimum", "maximum"))]
                return self.random.choice([1, 2, *edges, self.random.choice(ODD_NUMBERS)])
            case "boolean":
                return self.random.random() < 0.5
            case "null":
                return None
        return self.odd()

    def _object(self, schema):
        if "properties" not in schema:
            return {self.text(): self.odd() for _ in range(self.random.randint(0, 2))}
        # Left out, these two would fall back on a wait, or on whichever coder is installed.
        needed, share = {*schema.get("required", ()), "wait", "coder"}, self.random.choice([0.2, 0.5, 0.9])
        return {
            name: self.value(inner, name)
            for name, inner in schema["properties"].items()
            if name in needed or self.random.random() < share
        }
