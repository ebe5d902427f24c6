"""The `a2a` delegate: another agent."""

from typing import Annotated, Literal

from pydantic import Field

from protoagent.sdk import ANY_CASE, AgentUrl, Arguments, Peer, PeerError, Peers, Secret

from .a2a_client import send_message
from .jobs import DelegateSettings, Job, Outcome


class A2aAuth(Arguments):
    scheme: Annotated[Literal["bearer"], ANY_CASE] = Field("bearer", description="How the token is sent.")
    token: Secret = Field("", description="The agent's token.")


class A2aSettings(DelegateSettings):
    url: AgentUrl = Field(description="The agent's URL, with or without /a2a.")
    auth: A2aAuth = Field(default_factory=A2aAuth)


class A2aDelegate:
    edits_files = False

    def __init__(self, settings: A2aSettings, peers: Peers) -> None:
        self.settings, self.login = settings, settings.url
        self._peer = Peer(settings.name, settings.url, settings.auth.token)
        self._timeout_s = settings.timeout_s
        self._peers = peers

    async def run(self, job: Job) -> Outcome:
        try:
            reply = await send_message(self._peers, self._peer, job.prompt, timeout_s=job.timeout_s or self._timeout_s)
        except PeerError as error:
            return Outcome(error.detail, failure="failed")
        return Outcome(reply.text)
