project_board:
  repo: @ROOT@/repos/kept
  coder: coder
  db_path: .beads
plugins:
  enabled:
  - project_board
delegates:
- name: coder
  type: command
  command: /bin/sh
  args:
  - -c
  - 'false'
model:
  name: ''
  api_base: ''
identity:
  name: kept
