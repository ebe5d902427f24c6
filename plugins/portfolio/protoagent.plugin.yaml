id: portfolio
version: 0.2.0
description: "The PM: dispatches to many team boards, rolls them up, and holds work until its blockers merge."
checks: "doctor:checks"
requires: [delegates]
commands:
  up: {run: "cli.up:up", help: Run a PM and one standing team per repo.}
  status: {run: "cli.status:status", help: Show the fleet at a glance.}
  stop: {run: "cli.stop:stop", help: Stop the PM and its local teams.}
  demo: {run: "demo.story:demo", help: Watch a real fleet ship two features across two sample repos.}
  boards: {run: "cli.boards:boards", help: List the boards and whether they answer.}
  dispatch: {run: "cli.boards:dispatch", help: Send a feature to a board.}
  board: {run: "cli.boards:board", help: List one board's features.}
  feature: {run: "cli.boards:feature", help: "Show one feature with its timeline, spend and log."}
  cancel: {run: "cli.boards:cancel", help: Cancel a feature that has not merged.}
  done: {run: "cli.boards:done", help: "Say that nothing of a feature needs to merge, and release what waits for it."}
  unblock: {run: "cli.boards:unblock", help: Let a blocked feature go on.}
  merge: {run: "cli.boards:merge", help: Merge an offered feature.}
  pause: {run: "cli.boards:pause", help: "Pause some teams, or all."}
  resume: {run: "cli.boards:resume", help: "Resume some teams, or all."}
  rollup: {run: "cli.reports:rollup", help: "Count every board's lanes, and list what needs an eye."}
  diff: {run: "cli.reports:diff", help: Show what changed since the last diff.}
  watch: {run: "cli.watch:watch", help: Look for changes on a schedule.}
  link: {run: "cli.links:link", help: Make a feature wait for one on another board.}
  plan: {run: "cli.links:plan", help: Show the links and what they hold.}
  teams: {run: "cli.teams:teams", help: "List the teams that were spun up on demand, start one, or dispose of some."}
  autodispatch: {run: "cli.links:autodispatch", help: Send held work whose blockers have all merged.}
