"""What is said of a variant's config when it is saved."""

import pytest

from protoagent.sdk import BadInput, JsonFile
from protoagent_plugins.flows.actions.variants import Changes, VariantEditor
from protoagent_plugins.flows.api import ConfigRules, Flows
from protoagent_plugins.flows.model.definitions import Variants
from protoagent_plugins.review import parent
from protoagent_plugins.review.delivery.config import clone_config

BAD = {"follow_up_filing": {"enabled": "maybe"}}


def editing(tmp_path, rules):
    file = JsonFile(tmp_path / "variants.json", Variants)
    flows = Flows(file)
    flows.register(parent.PRESET, parent.portfolio_review, rules=rules)
    return flows, VariantEditor(flows, file)


@pytest.mark.parametrize("config", [BAD, {"folow_up_filing": {}}])
async def test_a_config_that_cannot_start_is_not_saved(tmp_path, config):
    flows, editor = editing(tmp_path, ConfigRules(clone_config))
    with pytest.raises(BadInput, match="w_up_filing"):
        await editor.clone("portfolio-review", Changes(slug="mine", git_clone_config=config))
    saved = await editor.clone("portfolio-review", Changes(slug="mine"))
    with pytest.raises(BadInput, match="w_up_filing"):
        await editor.change("mine", Changes(config={"git_clone_config": config}))
    assert (await flows.get("mine"), await flows.warnings_about(saved)) == (saved, [])


async def test_one_that_was_stored_unchecked_says_so_until_it_is_mended(tmp_path):
    await editing(tmp_path, None)[1].clone("portfolio-review", Changes(slug="old", git_clone_config=BAD))
    flows, editor = editing(tmp_path, ConfigRules(clone_config))
    [warning] = await flows.warnings_about(await editor.change("old", Changes(slug="mine")))
    assert warning.startswith("It cannot start.") and "follow_up_filing.enabled" in warning
    mended = await editor.change("mine", Changes(git_clone_config={"follow_up_filing": {"enabled": False}}))
    assert await flows.warnings_about(mended) == []
