"""What tests do with a repository on a hosted forge, real or fake."""

import base64

from tests.support.repos import commit, git


class HostedRepo:
    """ann owns it, bob may write to it, and stranger may not. A subclass sets `kind`, `variable` and `name`, and has:

    - `pulls()`, oldest first, `open_issue(title, body)`, `close(number)` and `squash(number)`;
    - `status(commit, state, context, description)`, where `state` is pending, success or failure;
    - `review(number, user, verdict, body, comments)`, where `verdict` is changes, approve or comment, and
      `dismiss(number, review)`;
    - for issues: `issue_url`, `label`, `label_without_access`, `unlabel`, `edit_issue`, `say`, `said`, `reopen`,
      `times_closed`, `tick()`, after which the site's clock shows a later time, and the attribute `keeps_old_text`.
    """

    site_settings = {}

    def __init__(self, site_url, token, persons_token, folder):
        self.site_url, self.token, self.url = site_url, token, f"{site_url}/{self.name}.git"
        self.env = {self.variable: token}
        basic = base64.b64encode(f"ann:{persons_token}".encode()).decode()
        self._signed_in = ("-c", f"http.extraHeader=Authorization: Basic {basic}")
        self.checkout, self._persons = folder / "checkout", folder / "persons"
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, *self._signed_in, "clone", "-q", self.url, str(self.checkout))
        git(folder, "clone", "-q", str(self.checkout), str(self._persons))

    def settings(self, api_url=None, **more):
        """The `forges` config section."""
        site = {"api_url": api_url or self.site_url} | self.site_settings
        return {self.kind: site, "poll_interval_s": 0.5, "checks_grace_s": 0, **more}

    def branches(self):
        lines = git(self._persons, *self._signed_in, "ls-remote", "--heads", self.url).splitlines()
        return {ref.removeprefix("refs/heads/"): tip for tip, ref in map(str.split, lines)}

    def look(self, branch, *args):
        """Run git in a person's clone, on the branch as the site has it."""
        git(self._persons, *self._signed_in, "fetch", "-q", self.url, branch)
        git(self._persons, "checkout", "-q", "--detach", "FETCH_HEAD")
        return git(self._persons, *args)

    def delete(self, branch):
        git(self._persons, *self._signed_in, "push", "-q", self.url, f":refs/heads/{branch}")

    def push(self, branch, files, start=None, message="A person's change"):
        """A person adds a commit to the branch."""
        self.look(start or branch, "status")
        made = commit(self._persons, files, message)
        git(self._persons, *self._signed_in, "push", "-q", self.url, f"HEAD:refs/heads/{branch}")
        return made
