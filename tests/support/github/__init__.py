"""A fake of GitHub's APIs and git endpoint, written from its docs. git's side is real."""

from tests.support.github.repo import GitHubRepo
from tests.support.github.routing import refusal
from tests.support.github.site import TOKEN, GitHubSite

__all__ = ["TOKEN", "GitHubRepo", "GitHubSite", "refusal"]
