model:
  name: ''
  api_base: ''
plugins:
  enabled:
  - project_board
project_board:
  repo: @ROOT@/repos/kept
  db_path: .beads
  coder: coder
delegates:
- name: coder
  type: command
  command: /bin/sh
  args:
  - -c
  - 'false'
identity:
  name: kept
