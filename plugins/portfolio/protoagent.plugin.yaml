id: portfolio
version: 0.3.0
description: "The PM: dispatches to many team boards, rolls them up, and holds work until its blockers merge."
checks: "doctor:checks"
requires: [delegates, forges]
commands:
  up: {run: "cli.fleet.up:up", help: Run a PM and one standing team per repo.}
  status: {run: "cli.fleet.status:status", help: Show the fleet at a glance.}
  stop: {run: "cli.fleet.stop:stop", help: Stop the PM and its local teams.}
  demo: {run: "demo.story:demo", help: Watch a real fleet ship two features across two sample repos.}
  campaign: {run: "cli.campaign.commands:campaign", help: Carry one change across many repos.}
  boards: {run: "cli.boards:boards", help: List the boards and whether they answer.}
  dispatch: {run: "cli.boards:dispatch", help: Send a feature to a board.}
  board: {run: "cli.boards:board", help: List one board's features.}
  feature: {run: "cli.feature:feature", help: "Show one feature with its timeline, spend and log, or its diff."}
  edit: {run: "cli.steering:edit", help: Change features or held work.}
  merge: {run: "cli.steering:merge", help: Merge offered features.}
  request-changes: {run: "cli.steering:request_changes", help: Send offers back to the coder with a comment.}
  retry: {run: "cli.steering:retry", help: "Build features again: onward, from a clean base, or as you left them."}
  done: {run: "cli.steering:done", help: "Say that nothing of a feature needs to merge, and release what waits for it."}
  cancel: {run: "cli.steering:cancel", help: "Cancel features that have not merged, or drop held work."}
  ready: {run: "cli.steering:ready", help: Have features in the backlog built.}
  block: {run: "cli.steering:block", help: Stop work on features.}
  unblock: {run: "cli.steering:unblock", help: Let blocked features go on.}
  release: {run: "cli.steering:release", help: "Let held work go now, whatever it waits for."}
  pause: {run: "cli.boards:pause", help: "Pause some teams, or all."}
  resume: {run: "cli.boards:resume", help: "Resume some teams, or all."}
  report: {run: "cli.morning:report", help: "Say what merged, what is blocked, what waits for you and what it cost."}
  rollup: {run: "cli.reports:rollup", help: "Count every board's lanes, and list what needs an eye."}
  diff: {run: "cli.reports:diff", help: Show what changed since the last diff.}
  watch: {run: "cli.watch:watch", help: Look for changes on a schedule.}
  link: {run: "cli.links:link", help: Make work wait for features on other boards.}
  plan: {run: "cli.links:plan", help: Show the links and what they hold.}
  teams: {run: "cli.fleet.teams:teams", help: "List the teams that were spun up on demand, start one, or dispose of some."}
  autodispatch: {run: "cli.links:autodispatch", help: Send held work whose blockers have all merged.}
