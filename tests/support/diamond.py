"""Taking a diamond of four repos from dispatch to merged with an MCP client alone. Their coder is RUNS_THE_SPEC."""

import asyncio

PINS = """python3 -c 'import json, os; [print(it["board"], it["tag"]) for it in json.load(open(os.environ["PROTOAGENT_BLOCKERS"]))]' > pins.txt"""  # noqa: E501


async def ship_diamond(client, boards, tag):
    """`tag` puts a tag v99.0 on a commit of the first repo, as its release would."""
    base, left, right, top = boards

    async def call(tool, **arguments):
        result = await client.call_tool(f"portfolio_{tool}", arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def offer(board, name, containing):
        async with asyncio.timeout(120):
            while True:
                if (await call("feature", board=board, feature_id=name))["feature"]["state"] == "in_review":
                    diff = await call("feature_diff", board=board, feature_id=name)
                    assert containing in diff["text"]
                    return diff
                await asyncio.sleep(0.2)

    async def merge(board, name, containing):
        seen = await offer(board, name, containing)
        return (await call("merge_feature", board=board, feature_id=name, commit=seen["commit"]))["feature"]

    first = (await call("dispatch", board=base, title="Base", spec="run: echo 1 > feature.txt"))["feature"]["id"]
    after_base = {"blockers": [f"{base}:{first}"], "until": {"tag": "v99.*"}}
    items = [
        {
            "board": top,
            "label": "top",
            "title": "Top",
            "spec": f"run: {PINS}",
            "blockers": [f"{left}:left", f"{right}:right"],
        },
        {"board": left, "label": "left", "title": "Left", "spec": f"run: {PINS}", **after_base},
        {"board": right, "label": "right", "title": "Right", "spec": "run: echo x > wrong.txt", **after_base},
    ]
    await call("edit_plan", items=items)
    await offer(base, first, "feature.txt")
    await call("request_changes", board=base, feature_id=first, comment="Add this:\nrun: echo 2 > requested.txt")
    merged = await merge(base, first, "requested.txt")
    assert len((plan := await call("plan"))["held"]) == 3 and "No tag v99.*" in str(plan["blocked"])

    tag(merged["merge_commit"])
    await merge(left, "left", "v99.0")
    await offer(right, "right", "wrong.txt")
    await call("block_feature", board=right, feature_id="right")
    await call("update_feature", board=right, feature_id="right", spec=f"run: {PINS}")
    await call("retry_feature", board=right, feature_id="right", mode="fresh")
    await merge(right, "right", "pins.txt")
    await merge(top, "top", "pins.txt")

    report = await call("report", since="1h")
    assert [it["title"] for it in report["merged"]] == ["Base", "Left", "Right", "Top"]
    assert (len(report["released"]), report["spend"]["runs"], report["blocked"], report["errors"]) == (3, 6, [], {})
    return report
