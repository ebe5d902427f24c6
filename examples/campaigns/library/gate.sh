# Run a repository's tests against the checkouts of the work that it waited for, or is being verified against.
PYTHONPATH=$(python3 -c 'import json, sys; print(*(it["path"] for it in json.load(sys.stdin)), sep=":")' < "$PROTOAGENT_BLOCKERS")
PYTHONPATH=".:$PYTHONPATH" python3 -B -m unittest
