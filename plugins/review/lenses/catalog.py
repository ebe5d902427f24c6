"""The lenses that exist. Each has a preset named after its slug beside this file."""

from .lens import Lens

_ALL: list[Lens] = []
LENSES = {lens.slug: lens for lens in _ALL}
