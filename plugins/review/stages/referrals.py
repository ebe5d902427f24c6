"""The check of secrets and workflows across the whole repository, and the project that each finding lies in."""

from ..estate.layout import is_under
from ..estate.snapshot import Snapshot
from ..findings import SECURITY, Referrals
from ..inventory import Inventory
from ..lenses.flow import check_whole_repository
from ..payload import Payload


async def refer(snapshot: Snapshot, payload: Payload, inventory: Inventory) -> Referrals:
    waivers = payload.lens_options.get(SECURITY, {}).get("waivers", [])
    knobs = {"exclude_paths": payload.exclude_paths, "waivers": waivers, "as_of": str(inventory.as_of)}
    referrals = await check_whole_repository(snapshot, knobs)
    innermost_first = sorted((it.path for it in inventory.projects), key=lambda it: (it == ".", -len(it)))
    for found in referrals.findings:
        found.project = next((it for it in innermost_first if it == "." or is_under(found.evidence, it)), None)
    return referrals
