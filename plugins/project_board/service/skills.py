"""Taking dispatches over A2A, with no model."""

from typing import Any

from protoagent.sdk import Registry, ReplyStream, Skill, SkillReply, TextHandler, TextMessage, digest, validate

from ..board.wire import CREATE_FEATURE, Created, CreateFeature
from .dispatch_text import is_dispatch_text, read_dispatch_text
from .service import BoardService


def register_skills(registry: Registry, service: BoardService) -> None:
    async def typed(data: dict[str, Any]) -> SkillReply:
        # A newer PM may send fields that this team does not know.
        known = {key: value for key, value in data.items() if key in CreateFeature.model_fields}
        return _reply(await service.dispatch(validate(CreateFeature, known, "Bad dispatch")))

    async def in_words(message: TextMessage, _: ReplyStream) -> SkillReply:
        """Such a PM has no key, and a new message id for each try. The same words while unfinished are a retry."""
        work = read_dispatch_text(message.text)
        request = CreateFeature(**work.model_dump(), key=f"text-{digest(message.message_id, message.text)}")
        return _reply(await service.dispatch(request, reuse_same_spec=True))

    registry.register_skill(Skill(CREATE_FEATURE, "Create and ready a feature, once for each key.", typed))
    registry.register_text_handler(TextHandler(lambda message: is_dispatch_text(message.text), in_words))


def _reply(result: Created) -> SkillReply:
    verb = "Created" if result.created else "Already have"
    return SkillReply(f"{verb} {result.feature.id}, which is {result.feature.state}.", result.model_dump())
