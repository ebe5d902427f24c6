# A script raises a pinned version wherever it is pinned. It costs no tokens.
name: requests-2-32
steps:
  - id: bump
    repos: [repos/billing, repos/search, repos/website]
    title: "chore: require requests 2.32.4"
    run: sed -i -E 's/^requests==.*/requests==2.32.4/I' requirements.txt
    done_when: "! grep -si '^requests==' requirements.txt | grep -qv '==2.32.4$'"
    gate: make test
    waves: [1]
    merge: auto
