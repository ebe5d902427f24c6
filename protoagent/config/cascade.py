"""The config cascade: defaults, the box's file, the instance's file, the environment, then flags."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from protoagent.basics.errors import BadInput, ConfigError
from protoagent.basics.models import UnknownKey, explain
from protoagent.basics.parsing import MAX_YAML_BYTES, parse_yaml
from protoagent.basics.text import digest
from protoagent.config.gateway import GatewayOptions, same_gateway
from protoagent.config.settings import Settings
from protoagent.instance.current import environment
from protoagent.instance.paths import box_root
from protoagent.instance.tokens import STORED_TOKEN, stored_token
from protoagent.instance.variables import SETTING_VARIABLES

T = TypeVar("T")
KeyPath = Sequence[int | str]

HOST_CONFIG = "host-config.yaml"


@dataclass(frozen=True)
class Layer:
    source: str
    values: Mapping[str, Any]
    folder: Path | None = None

    def depth_of(self, key: KeyPath) -> int:
        """How many leading steps of `key` this layer sets."""
        value: Any = self.values
        for depth, step in enumerate(key):
            children = dict(enumerate(value)) if isinstance(value, list) else value
            if not isinstance(children, Mapping) or step not in children:
                return depth
            value = children[step]
        return len(key)


class Config:
    """The merged layers, which remember where each value came from."""

    def __init__(self, layers: Sequence[Layer], stand_in: Path | None = None) -> None:
        self.layers = layers
        self.stand_in = stand_in
        """The file that was read in place of the instance's config.yaml."""
        self._defaults_of_sections_read: dict[tuple[str, Any], Any] = {}
        self._values: dict[str, Any] = {}
        for layer in layers:
            self._values = merge(_without_another_gateways_options(self._values, layer.values), layer.values)
        ours = {key: value for key, value in self._values.items() if key in Settings.model_fields}
        self.settings = self._validate(Settings, ours, ())

    def section(self, name: str, shape: type[T], default: Any) -> T:
        self._defaults_of_sections_read[name, shape] = default
        value = self._values.get(name)
        return self._validate(shape, default if value is None else value, (name,))

    def check_as_read_from(self, earlier: "Config") -> None:
        """Raise if a section that was read from `earlier` could not be read from this config."""
        for (name, shape), default in list(earlier._defaults_of_sections_read.items()):
            self.section(name, shape, default)

    def file_digests(self) -> dict[str, str]:
        return {it.source: digest(repr(it.values)) for it in self.layers if it.folder}

    def has_section(self, name: str, *, shared: bool = True) -> bool:
        """Without `shared`, the box's file does not count: it is written for instances of every role."""
        return any(name in layer.values for layer in self.layers if shared or not layer.source.endswith(HOST_CONFIG))

    def check_sections(self, plugin_sections: Collection[str]) -> None:
        known = [*Settings.model_fields, *plugin_sections]
        for key in self._values:
            if key not in known:
                unknown = UnknownKey(key, known)
                raise ConfigError(f"{self._origin((key,)).source}: {unknown.key} {unknown}.")

    def path(self, key: KeyPath, value: str) -> Path:
        """A relative path is relative to the file that sets it, never to the working directory."""
        try:
            return ((self._origin(key).folder or Path.cwd()) / Path(value).expanduser()).resolve()
        except RuntimeError:
            raise self.error(key, "starts with an unknown ~user, or leads through a loop of symlinks") from None

    def error(self, key: KeyPath, problem: str) -> ConfigError:
        return ConfigError(f"{self._origin(key).source}: {'.'.join(map(str, key))} {problem}.")

    def _origin(self, key: KeyPath) -> Layer:
        best = max(reversed(self.layers), key=lambda layer: layer.depth_of(key))
        return best if best.depth_of(key) else next((it for it in reversed(self.layers) if it.folder), best)

    def _validate(self, shape: type[T], value: Any, prefix: KeyPath) -> T:
        try:
            return cast(T, _adapter(cast(Hashable, shape)).validate_python(value))
        except ValidationError as failure:
            where, problem = explain(failure.errors()[0])
            raise self.error((*prefix, *where), problem) from None


def _without_another_gateways_options(below: dict[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Headers may be secrets, so those of one gateway do not carry over to the gateway that a later layer names."""
    old, new = below.get("model"), above.get("model")
    if not (isinstance(old, Mapping) and isinstance(new, Mapping) and old.get("api_base") and new.get("api_base")):
        return below
    if same_gateway(str(old["api_base"]), str(new["api_base"])):
        return below
    return below | {"model": {key: value for key, value in old.items() if key not in GatewayOptions.model_fields}}


@lru_cache(maxsize=256)
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def load_config(
    root: Path, file: Path | None = None, flags: Mapping[str, Any] | None = None, *, allow_open: bool = False
) -> Config:
    """Read the cascade for the instance at `root`. `file` stands in for its config.yaml and must exist.

    Where no layer sets a token, the one that `up` stored applies, unless `allow_open`.
    """
    if file and not file.exists():
        raise ConfigError(f"The config file {file} does not exist.")
    layers = [read_layer(box_root() / HOST_CONFIG), read_layer(file or root / "config.yaml")]
    for variable, (section, key) in SETTING_VARIABLES.items():
        if environment().get(variable):
            layers.append(Layer(variable, {section: {key: environment()[variable]}}))
    layers.append(Layer("The command line", flags or {}))
    if not allow_open and _lacks_token(layers) and (token := stored_token(root)):
        layers.append(Layer(str(root / STORED_TOKEN), {"auth": {"token": token}}))
    return Config(layers, file and file.absolute())


def _lacks_token(layers: Sequence[Layer]) -> bool:
    """A malformed `auth` section does not count, so that it is reported and not covered up."""
    values: dict[str, Any] = {"auth": {}}
    for layer in layers:
        values = merge(values, layer.values)
    auth = values["auth"]
    return isinstance(auth, Mapping) and not str(auth.get("token") or "").strip()


def read_layer(path: Path) -> Layer:
    try:
        with path.open("rb") as file:
            values = parse_yaml(file.read(MAX_YAML_BYTES + 1), str(path))
    except FileNotFoundError:
        values = None
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
    except BadInput as error:
        raise ConfigError(error.detail) from None
    if not isinstance(values, dict | None):
        raise ConfigError(f"{path} should be a mapping of keys to values.")
    return Layer(str(path), values or {}, path.absolute().parent)


def merge(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key. Anything else replaces what is below it, and null replaces nothing.

    A null's key is kept so that it is checked: `{token:abc}` is one, and must not start a daemon in open mode.
    """
    merged = dict(below)
    for key, value in above.items():
        if isinstance(value, Mapping):
            under = merged.get(key)
            merged[key] = merge(under if isinstance(under, Mapping) else {}, value)
        elif value is not None or key not in merged:
            merged[key] = value
    return merged
