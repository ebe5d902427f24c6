plugins:
  enabled:
  - project_board
project_board:
  repo: @ROOT@/repos/web
  local_gate_cmd: 'true'
  auto_merge: null
  coder: coder
delegates:
- name: coder
  type: command
  command: /bin/sh
  args:
  - -c
  - 'BRIEF=$(cat); eval "$(printf ''%s\n'' "$BRIEF" | sed -n ''s/^run: //p'')" '
identity:
  name: web
