"""Trying an edit of the plan before it is made."""

from tests.support.portfolio import titles


def test_a_dry_run_says_what_an_edit_would_do_and_does_none_of_it(daemons):
    team = daemons.team("team")
    pm = daemons.pm(team, follow=True)
    blocker, waiter, done = (team.ready(title) for title in ("Blocker", "Waiter", "Done"))
    team.call("board_mark_done", feature_id=done)
    text = f"""
    - {{board: team, label: {waiter}, blockers: ["team:{blocker}"]}}
    - {{board: team, label: next, title: Next, spec: S, blockers: ["team:{blocker}", "team:{done}"]}}
    """
    of_waiter, of_next, _ = pm.call("portfolio_edit_plan", text=text)["links"]
    before = pm.call("portfolio_plan")

    late = {"board": "team", "label": "late", "title": "Late", "spec": "S", "blockers": [f"team:{done}"]}
    tried = pm.call("portfolio_edit_plan", items=[late], remove=[of_waiter, of_next], dry_run=True)
    assert (tried["sending"], tried["due"], tried["freed"]) == (["team:next"], ["team:late"], [f"team:{waiter}"])
    assert pm.call("portfolio_plan") == before and titles(team) == ["Blocker", "Done", "Waiter"]

    assert "or else items" in pm.refusal("portfolio_edit_plan", text=text, drop=["team:next"])["detail"]
    assert "The plan file is empty" in pm.refusal("portfolio_edit_plan", text="# Nothing yet.")["detail"]
