"""Which folders a workspace's build holds together, what each needs, and which of them CI reaches. All of it pure."""

from .graph import Workspace as Workspace
from .graph import Workspaces as Workspaces
from .graph import is_named_for as is_named_for
from .manifests import build_files as build_files
