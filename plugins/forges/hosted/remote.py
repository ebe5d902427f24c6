"""git's side of a hosted repository. It goes over HTTP to the configured site, whatever origin says by now."""

import asyncio
import base64
import os

from protoagent.sdk import Git, GitError, PeerError, digest, one_line, remember_secret, shorten

from ..offers import NotYet
from ..settings import Site


class Remote:
    def __init__(self, git: Git, site: Site, repo: str) -> None:
        self.git = git
        self._site = site
        self._url = f"{site.web_url}/{repo}.git"
        self._trusted = Git(git.folder, {**git.env, **_credentials(self._url, site.token)})
        self._fetching = asyncio.Lock()  # Two fetches of one ref would fight over its lock file.

    async def tip(self, branch: str) -> str | None:
        """The branch's commit on the site, made present here."""
        return await self._fetch(f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")

    async def pull_head(self, number: int) -> str | None:
        return await self._fetch(f"refs/pull/{number}/head", "")

    async def push(self, branch: str, head: str, expected: str | None) -> None:
        """Set the branch to `head`, only if it is still at `expected`."""
        ref = f"refs/heads/{branch}"
        options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        lease = f"--force-with-lease={ref}:{expected or ''}"
        await self._run("push", *options, lease, self._url, f"{head}:{ref}")

    async def note_push(self, branch: str, head: str, over: str | None) -> None:
        """Record a push before it is made. Whatever it builds on that we did not push is someone else's."""
        if over is None:
            await self.forget(branch)
        elif over != await self.git.resolve(_note("ours", branch)):
            await self.git.run("update-ref", _note("theirs", branch), over)
        await self.git.run("update-ref", _note("ours", branch), head)

    async def drops_only_ours(self, branch: str, tip: str, head: str) -> bool:
        """Whether replacing `tip` with `head` loses no commit but those that we pushed ourselves."""
        theirs = await self.git.resolve(_note("theirs", branch))
        ours = tip == await self.git.resolve(_note("ours", branch))
        return ours and (theirs is None or await self.git.is_ancestor(theirs, head))

    async def forget(self, branch: str) -> None:
        deletions = "".join(f"delete {_note(whose, branch)}\n" for whose in ("ours", "theirs"))
        await self.git.attempt("update-ref", "--stdin", stdin=deletions)

    async def has(self, commit: str) -> bool:
        return bool(commit and await self.git.resolve(f"{commit}^{{commit}}"))

    async def _fetch(self, ref: str, keep_as: str) -> str | None:
        listing = await self._run("ls-remote", self._url, ref)
        commit = next((line.split()[0] for line in listing.splitlines() if line.split()[1:] == [ref]), None)
        async with self._fetching:
            if commit is None or await self.has(commit):
                return commit
            options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
            await self._run("fetch", *options, self._url, f"+{ref}:{keep_as}")
        if not await self.has(commit):
            raise NotYet(f"{ref} was rewritten on {self._site.name} while it was being fetched.")
        return commit

    async def _run(self, *args: str) -> str:
        try:
            result = await self._trusted.attempt(*args)
        except GitError as error:  # It ran out of time.
            raise PeerError(error.detail) from None
        if result.status == 0:
            return result.stdout
        if "(stale info)" in result.stdout:
            raise NotYet(f"The branch moved on {self._site.name} while it was being pushed.")
        said = shorten(one_line(f"{result.stderr} {result.stdout}"), 500).rstrip(".")
        if "terminal prompts disabled" in said:
            said = f"it refused the token in {self._site.variables}"
        raise PeerError(f"git {args[0]} failed on {self._url}: {said}.")


def _note(whose: str, branch: str) -> str:
    return f"refs/protoagent/{whose}/{digest(branch)}"


def _credentials(url: str, token: str) -> dict[str, str]:
    """The environment in which git sends `token` to `url` alone, and starts no helper that would inherit it."""
    basic = remember_secret(base64.b64encode(f"x-access-token:{token}".encode()).decode())
    settings = [
        (f"http.{url}.extraHeader", ""),  # An empty value drops the ones from config files.
        (f"http.{url}.extraHeader", f"Authorization: Basic {basic}"),
        (f"http.{url}.followRedirects", "false"),
        (f"url.{url}.insteadOf", url),  # The longest match wins, so a rule for the whole site does not apply.
        (f"url.{url}.pushInsteadOf", url),
        ("credential.helper", ""),
        ("push.gpgSign", "false"),
        ("http.lowSpeedLimit", "1"),
        ("http.lowSpeedTime", "120"),
    ]
    inherited = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(inherited) if inherited.isdecimal() else 0
    env = {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_ALLOW_PROTOCOL": "http:https", "GIT_ASKPASS": ""}
    for index, (key, value) in enumerate(settings, first):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env
