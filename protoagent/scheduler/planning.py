"""Checking what a job is asked to do, and which tools that gives it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from protoagent.basics.errors import BadInput
from protoagent.basics.models import validate
from protoagent.scheduler.records import JobDefinition, JobRequest
from protoagent.scheduler.routines import Routine
from protoagent.scheduler.times import zone_name
from protoagent.tools.registry import Tools


@dataclass
class Planner:
    tools: Tools
    routines: Mapping[str, Routine]

    def plan(self, request: JobRequest) -> JobDefinition:
        prompt, tool = request.prompt.strip(), request.tool.lower()
        bare = re.fullmatch(r"(?:run |call )?(\w+)(?:\(\))?\.?", prompt.lower())
        if not tool and bare and bare[1] in self.routines:
            tool = bare[1]
        if not (prompt or tool):
            raise BadInput("A job needs a prompt, a tool, or both.")
        if request.arguments and not tool:
            raise BadInput("arguments are for a tool, and none is given; add tool.")
        allow = sorted({self.tools.get(name.lower()).name for name in request.allow})
        if "schedule_task" in (tool, *allow):
            raise BadInput("A job cannot make schedules (schedule_task), since a new job could allow itself any tool.")
        if tool and self.tools.get(tool).for_people:  # Otherwise a model could reach it by way of a job.
            raise BadInput(f"A job cannot run {tool}, which is a person's decision; call it yourself.")
        checked = self._validated(tool, request.arguments) if tool else None
        return JobDefinition(
            prompt=prompt,
            when=" ".join(request.when.split()),
            timezone=zone_name(request.timezone),
            tool=tool,
            arguments=checked.model_dump(mode="json", by_alias=True, exclude_defaults=True) if checked else {},
            allow=allow,
        )

    def routine(self, plan: JobDefinition) -> tuple[Routine, BaseModel] | None:
        """The routine that each fire runs, and its arguments."""
        looked_at = (it for it in self._named(plan) if it in self.routines and self.routines[it].only_looks)
        if (routine := self.routines.get(plan.tool or next(looked_at, ""))) is None:
            return None
        arguments = plan.arguments
        if plan.tool in routine.also_for:
            shared = self.tools.get(routine.tool).arguments.model_fields
            arguments = {name: value for name, value in arguments.items() if name in shared}
        return routine, self._validated(routine.tool, arguments)

    def allowed(self, plan: JobDefinition) -> set[str]:
        """The tools of the job's turns."""
        found = self.routine(plan)
        looks = [found[0].tool] if found and found[0].only_looks else []
        return {*(tool.name for tool in self.tools if tool.read_only), *looks, *plan.allow}

    def warnings(self, plan: JobDefinition, *, has_model: bool) -> list[str]:
        if plan.tool:
            return []
        found, allowed = self.routine(plan), self.allowed(plan)
        if not has_model:
            does = f"puts the news ({found[0].tool}) in" if found else "posts the prompt to"
            mend = "set model.api_base and model.name for a turn, or give the job a tool"
            return [f"There is no model, so each fire only {does} the activity feed; {mend}."]
        refused = [name for name in self._named(plan) if name not in allowed]
        warnings = [f"The turn cannot use {name}; have the job run it, or allow it." for name in refused]
        if found:
            warnings.append(
                f"Every fire calls the model; if the job runs the tool itself (tool={found[0].tool}), only news does."
            )
        return warnings

    def _named(self, plan: JobDefinition) -> list[str]:
        return [word for word in dict.fromkeys(re.findall(r"\w+", plan.prompt.lower())) if word in self.tools]

    def _validated(self, tool: str, arguments: object) -> BaseModel:
        return validate(self.tools.get(tool).arguments, arguments, f"Bad arguments for {tool}")
