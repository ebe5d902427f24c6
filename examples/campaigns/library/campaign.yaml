# A library renames a function without ever breaking its consumers.
name: rename-get-user
repos:
  library: [repos/users]
  consumers: [repos/billing, repos/search]
defaults:
  files: [gate.sh]
  gate: sh "$PROTOAGENT_FILES/gate.sh"
  merge: auto
steps:
  - id: add
    repos: library
    title: Add find_user
    run: printf '\n\nfind_user = get_user\n' >> users.py
    done_when: grep -q find_user users.py
    verify: consumers
  - id: adopt
    repos: consumers
    needs: [add]
    title: Call find_user
    run: git grep -lz get_user -- '*.py' | xargs -0r sed -i 's/\bget_user\b/find_user/g'
    waves: [1]
  - id: drop
    repos: library
    needs: [adopt, {approval: "Is every consumer deployed?"}]
    title: Remove get_user
    run: sed -i -e '/^find_user = /d' -e 's/\bget_user\b/find_user/g' *.py
    verify: consumers
