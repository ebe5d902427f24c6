project_board:
  repo: @ROOT@/repos/standing
  coder: coder
plugins:
  enabled:
  - project_board
delegates:
- name: coder
  type: command
  command: /bin/sh
  args:
  - -c
  - echo half > half.txt; false
identity:
  name: standing
