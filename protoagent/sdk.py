"""All that a plugin may use of the host.

Each name loads on first use, so that a plugin's command does not wait for aiohttp and pydantic to import. A new name
goes in `SUBJECTS`, which loading and the reference read, and in the imports below it, which type checkers read.
"""

import importlib
from typing import TYPE_CHECKING

SUBJECTS = {
    "Plugins": {
        "host.registry": "Registry",
        "host.host": "Host",
        "host.pages": "Concern Context Page Pages Query page_url",
        "host.metrics": "Metric",
        "host.loading": "load_plugins",
        "plugins.catalog": "Catalog",
        "doctor.examination": "Examination",
        "host.findings": "Finding",
        "doctor.gateway": "check_gateway",
    },
    "Tools and A2A skills": {
        "tools.registry": "NoArguments Tool Tools",
        "tools.skills": "ReplyStream Skill SkillReply TextHandler TextMessage",
        "basics.callers": "current_caller is_unattended",
    },
    "Errors": {
        "basics.errors": (
            "BadInput ConfigError Conflict NotFound OwnFault PeerError ProtoagentError StorageError explained"
        ),
    },
    "Models and parsing": {
        "basics.models": (
            "FILLED Arguments Model Seconds Secret SparseModel Text TextList Word max_bytes omitted_if_empty validate"
        ),
        "basics.moments": "Since",
        "basics.parsing": "parse_json parse_yaml",
        "basics.yaml_files": "YamlFile",
        "basics.urls": "AgentUrl",
    },
    "Config": {
        "config.cascade": "Config load_config merge",
        "config.gateway": "GatewayOptions GatewayUrl",
        "config.settings": "ANY_CASE DEFAULT_PORT VERSION ModelSettings Prices",
        "instance.variables": "GATEWAY_KEY",
    },
    "Instances": {
        "instance.current": "environment",
        "instance.paths": "instance_root make_private",
        "instance.tokens": "OPEN_MODE_ALLOWS ensure_token",
        "instance.lock": "Address is_held running_daemon",
        "daemon.lifecycle": "open_host serving until_stopped",
        "host.launch": "PROTOAGENT Launch",
    },
    "HTTP routes": {
        "server.http": "read_body read_json read_query respond takes",
        "host.tool_routes": "tool_route",
    },
    "Commands": {
        "instance.client": "Client JsonOption TokenOption UrlOption",
        "cli.output": "print_json print_table say",
    },
    "Stored state": {
        "storage.json_file": "Document JsonFile",
        "storage.database": "Database",
        "storage.files": "Stamp file_stamp read_plain remove replace_file",
        "storage.watching": "FileWatch",
    },
    "Other programs": {
        "jobs.processes": "MARK CannotStart Finished basic_environment environment_without_secrets run_command spawn",
        "jobs.git": "Git GitError GitResult",
    },
    "The sandbox": {
        "jobs.sandbox.sandbox": "NoSandbox Sandbox SandboxedJob",
        "jobs.sandbox.access": "JobAccess Login SandboxKind",
        "jobs.sandbox.choice": "SandboxStatus",
        "jobs.sandbox.variables": "job_environment",
        "host.sandbox": "open_sandbox",
    },
    "Slots and the budget": {
        "jobs.shared": "Shared",
        "jobs.slots": "Slots",
        "jobs.budget": "Budget Spend",
        "jobs.limits": "FleetLimits",
    },
    "Background tasks": {
        "basics.concurrency": "Signal Wakeup backoff cancel_all listen supervise",
        "basics.clock": "utc_now",
    },
    "The fleet": {
        "fleet.fleet": "Agent Fleet",
        "fleet.roster": "AgentName NewMember",
        "fleet.peers": "Peer Peers",
        "fleet.host_link": "HostStatus",
        "fleet.host_process": "end_process launch_team_host",
    },
    "Model turns": {
        "agent.agent": "ModelAgent",
        "agent.client": "ModelClient",
        "agent.conversations": "Conversation ConversationRow",
        "agent.events": "OnEvent Retrying TextStreamed ToolAnswered ToolCalled TurnEvent TurnResult",
        "agent.messages": "Message",
        "agent.usage": "Meter Usage",
    },
    "Questions for a person": {
        "approvals.store": "Approvals",
        "approvals.questions": "Approval Asker Decision Question",
        "approvals.relay": "AgentApproval FleetApprovals read_approvals relay_decision",
        "approvals.schemas": "check_answer",
    },
    "The activity feed and schedules": {
        "activity.feed": "Activity Event News",
        "scheduler.records": "JobRequest JobRow",
        "scheduler.routines": "Routine Topics news_of_turn",
    },
    "Text, secrets and graphs": {
        "basics.text": "counted did_you_mean digest fenced last_line listed one_line printable safe_name shorten",
        "basics.redaction": "holds_secret redact remember_secret",
        "basics.credentials": "find_credentials mask_credentials",
        "basics.graphs": "find_path",
    },
}
_HOMES = {name: home for homes in SUBJECTS.values() for home, names in homes.items() for name in names.split()}

if TYPE_CHECKING:
    from protoagent.activity.feed import Activity as Activity
    from protoagent.activity.feed import Event as Event
    from protoagent.activity.feed import News as News
    from protoagent.agent.agent import ModelAgent as ModelAgent
    from protoagent.agent.client import ModelClient as ModelClient
    from protoagent.agent.conversations import Conversation as Conversation
    from protoagent.agent.conversations import ConversationRow as ConversationRow
    from protoagent.agent.events import OnEvent as OnEvent
    from protoagent.agent.events import Retrying as Retrying
    from protoagent.agent.events import TextStreamed as TextStreamed
    from protoagent.agent.events import ToolAnswered as ToolAnswered
    from protoagent.agent.events import ToolCalled as ToolCalled
    from protoagent.agent.events import TurnEvent as TurnEvent
    from protoagent.agent.events import TurnResult as TurnResult
    from protoagent.agent.messages import Message as Message
    from protoagent.agent.usage import Meter as Meter
    from protoagent.agent.usage import Usage as Usage
    from protoagent.approvals.questions import Approval as Approval
    from protoagent.approvals.questions import Asker as Asker
    from protoagent.approvals.questions import Decision as Decision
    from protoagent.approvals.questions import Question as Question
    from protoagent.approvals.relay import AgentApproval as AgentApproval
    from protoagent.approvals.relay import FleetApprovals as FleetApprovals
    from protoagent.approvals.relay import read_approvals as read_approvals
    from protoagent.approvals.relay import relay_decision as relay_decision
    from protoagent.approvals.schemas import check_answer as check_answer
    from protoagent.approvals.store import Approvals as Approvals
    from protoagent.basics.callers import current_caller as current_caller
    from protoagent.basics.callers import is_unattended as is_unattended
    from protoagent.basics.clock import utc_now as utc_now
    from protoagent.basics.concurrency import Signal as Signal
    from protoagent.basics.concurrency import Wakeup as Wakeup
    from protoagent.basics.concurrency import backoff as backoff
    from protoagent.basics.concurrency import cancel_all as cancel_all
    from protoagent.basics.concurrency import listen as listen
    from protoagent.basics.concurrency import supervise as supervise
    from protoagent.basics.credentials import find_credentials as find_credentials
    from protoagent.basics.credentials import mask_credentials as mask_credentials
    from protoagent.basics.errors import BadInput as BadInput
    from protoagent.basics.errors import ConfigError as ConfigError
    from protoagent.basics.errors import Conflict as Conflict
    from protoagent.basics.errors import NotFound as NotFound
    from protoagent.basics.errors import OwnFault as OwnFault
    from protoagent.basics.errors import PeerError as PeerError
    from protoagent.basics.errors import ProtoagentError as ProtoagentError
    from protoagent.basics.errors import StorageError as StorageError
    from protoagent.basics.errors import explained as explained
    from protoagent.basics.graphs import find_path as find_path
    from protoagent.basics.models import FILLED as FILLED
    from protoagent.basics.models import Arguments as Arguments
    from protoagent.basics.models import Model as Model
    from protoagent.basics.models import Seconds as Seconds
    from protoagent.basics.models import Secret as Secret
    from protoagent.basics.models import SparseModel as SparseModel
    from protoagent.basics.models import Text as Text
    from protoagent.basics.models import TextList as TextList
    from protoagent.basics.models import Word as Word
    from protoagent.basics.models import max_bytes as max_bytes
    from protoagent.basics.models import omitted_if_empty as omitted_if_empty
    from protoagent.basics.models import validate as validate
    from protoagent.basics.moments import Since as Since
    from protoagent.basics.parsing import parse_json as parse_json
    from protoagent.basics.parsing import parse_yaml as parse_yaml
    from protoagent.basics.redaction import holds_secret as holds_secret
    from protoagent.basics.redaction import redact as redact
    from protoagent.basics.redaction import remember_secret as remember_secret
    from protoagent.basics.text import counted as counted
    from protoagent.basics.text import did_you_mean as did_you_mean
    from protoagent.basics.text import digest as digest
    from protoagent.basics.text import fenced as fenced
    from protoagent.basics.text import last_line as last_line
    from protoagent.basics.text import listed as listed
    from protoagent.basics.text import one_line as one_line
    from protoagent.basics.text import printable as printable
    from protoagent.basics.text import safe_name as safe_name
    from protoagent.basics.text import shorten as shorten
    from protoagent.basics.urls import AgentUrl as AgentUrl
    from protoagent.basics.yaml_files import YamlFile as YamlFile
    from protoagent.cli.output import print_json as print_json
    from protoagent.cli.output import print_table as print_table
    from protoagent.cli.output import say as say
    from protoagent.config.cascade import Config as Config
    from protoagent.config.cascade import load_config as load_config
    from protoagent.config.cascade import merge as merge
    from protoagent.config.gateway import GatewayOptions as GatewayOptions
    from protoagent.config.gateway import GatewayUrl as GatewayUrl
    from protoagent.config.settings import ANY_CASE as ANY_CASE
    from protoagent.config.settings import DEFAULT_PORT as DEFAULT_PORT
    from protoagent.config.settings import VERSION as VERSION
    from protoagent.config.settings import ModelSettings as ModelSettings
    from protoagent.config.settings import Prices as Prices
    from protoagent.daemon.lifecycle import open_host as open_host
    from protoagent.daemon.lifecycle import serving as serving
    from protoagent.daemon.lifecycle import until_stopped as until_stopped
    from protoagent.doctor.examination import Examination as Examination
    from protoagent.doctor.gateway import check_gateway as check_gateway
    from protoagent.fleet.fleet import Agent as Agent
    from protoagent.fleet.fleet import Fleet as Fleet
    from protoagent.fleet.host_link import HostStatus as HostStatus
    from protoagent.fleet.host_process import end_process as end_process
    from protoagent.fleet.host_process import launch_team_host as launch_team_host
    from protoagent.fleet.peers import Peer as Peer
    from protoagent.fleet.peers import Peers as Peers
    from protoagent.fleet.roster import AgentName as AgentName
    from protoagent.fleet.roster import NewMember as NewMember
    from protoagent.host.findings import Finding as Finding
    from protoagent.host.host import Host as Host
    from protoagent.host.launch import PROTOAGENT as PROTOAGENT
    from protoagent.host.launch import Launch as Launch
    from protoagent.host.loading import load_plugins as load_plugins
    from protoagent.host.metrics import Metric as Metric
    from protoagent.host.pages import Concern as Concern
    from protoagent.host.pages import Context as Context
    from protoagent.host.pages import Page as Page
    from protoagent.host.pages import Pages as Pages
    from protoagent.host.pages import Query as Query
    from protoagent.host.pages import page_url as page_url
    from protoagent.host.registry import Registry as Registry
    from protoagent.host.sandbox import open_sandbox as open_sandbox
    from protoagent.host.tool_routes import tool_route as tool_route
    from protoagent.instance.client import Client as Client
    from protoagent.instance.client import JsonOption as JsonOption
    from protoagent.instance.client import TokenOption as TokenOption
    from protoagent.instance.client import UrlOption as UrlOption
    from protoagent.instance.current import environment as environment
    from protoagent.instance.lock import Address as Address
    from protoagent.instance.lock import is_held as is_held
    from protoagent.instance.lock import running_daemon as running_daemon
    from protoagent.instance.paths import instance_root as instance_root
    from protoagent.instance.paths import make_private as make_private
    from protoagent.instance.tokens import OPEN_MODE_ALLOWS as OPEN_MODE_ALLOWS
    from protoagent.instance.tokens import ensure_token as ensure_token
    from protoagent.instance.variables import GATEWAY_KEY as GATEWAY_KEY
    from protoagent.jobs.budget import Budget as Budget
    from protoagent.jobs.budget import Spend as Spend
    from protoagent.jobs.git import Git as Git
    from protoagent.jobs.git import GitError as GitError
    from protoagent.jobs.git import GitResult as GitResult
    from protoagent.jobs.limits import FleetLimits as FleetLimits
    from protoagent.jobs.processes import MARK as MARK
    from protoagent.jobs.processes import CannotStart as CannotStart
    from protoagent.jobs.processes import Finished as Finished
    from protoagent.jobs.processes import basic_environment as basic_environment
    from protoagent.jobs.processes import environment_without_secrets as environment_without_secrets
    from protoagent.jobs.processes import run_command as run_command
    from protoagent.jobs.processes import spawn as spawn
    from protoagent.jobs.sandbox.access import JobAccess as JobAccess
    from protoagent.jobs.sandbox.access import Login as Login
    from protoagent.jobs.sandbox.access import SandboxKind as SandboxKind
    from protoagent.jobs.sandbox.choice import SandboxStatus as SandboxStatus
    from protoagent.jobs.sandbox.sandbox import NoSandbox as NoSandbox
    from protoagent.jobs.sandbox.sandbox import Sandbox as Sandbox
    from protoagent.jobs.sandbox.sandbox import SandboxedJob as SandboxedJob
    from protoagent.jobs.sandbox.variables import job_environment as job_environment
    from protoagent.jobs.shared import Shared as Shared
    from protoagent.jobs.slots import Slots as Slots
    from protoagent.plugins.catalog import Catalog as Catalog
    from protoagent.scheduler.records import JobRequest as JobRequest
    from protoagent.scheduler.records import JobRow as JobRow
    from protoagent.scheduler.routines import Routine as Routine
    from protoagent.scheduler.routines import Topics as Topics
    from protoagent.scheduler.routines import news_of_turn as news_of_turn
    from protoagent.server.http import read_body as read_body
    from protoagent.server.http import read_json as read_json
    from protoagent.server.http import read_query as read_query
    from protoagent.server.http import respond as respond
    from protoagent.server.http import takes as takes
    from protoagent.storage.database import Database as Database
    from protoagent.storage.files import Stamp as Stamp
    from protoagent.storage.files import file_stamp as file_stamp
    from protoagent.storage.files import read_plain as read_plain
    from protoagent.storage.files import remove as remove
    from protoagent.storage.files import replace_file as replace_file
    from protoagent.storage.json_file import Document as Document
    from protoagent.storage.json_file import JsonFile as JsonFile
    from protoagent.storage.watching import FileWatch as FileWatch
    from protoagent.tools.registry import NoArguments as NoArguments
    from protoagent.tools.registry import Tool as Tool
    from protoagent.tools.registry import Tools as Tools
    from protoagent.tools.skills import ReplyStream as ReplyStream
    from protoagent.tools.skills import Skill as Skill
    from protoagent.tools.skills import SkillReply as SkillReply
    from protoagent.tools.skills import TextHandler as TextHandler
    from protoagent.tools.skills import TextMessage as TextMessage
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"protoagent.sdk has no {name}")
        return getattr(importlib.import_module(f"protoagent.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return list(_HOMES)
