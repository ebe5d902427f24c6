delegates:
- args:
  - -c
  - echo built > "$PROTOAGENT_FEATURE_ID.txt"
  command: sh
  name: coder
  type: command
identity:
  name: team
model:
  api_base: @OTHER_URL@/v1
  name: scripted
plugins:
  enabled:
  - project_board
project_board:
  auto_merge: true
  db_path: @ROOT@/homes/team/board
  repo: @ROOT@/repos/team
