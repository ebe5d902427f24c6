"""Run a real fleet under faults, and check that it kept its promises."""

import argparse
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from tests.faults.run import Plan, Run


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--faults", type=int, default=1000, help="how many must land")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--held", type=int, default=100, help="features held behind blockers")
    parser.add_argument("--no-keys", action="store_true", help="have the proxies randomise every dispatch key")
    parser.add_argument("--keep", action="store_true", help="keep the run's folder even if every check passes")
    options = parser.parse_args()
    if options.held < 1 or options.faults < 0:
        parser.error("--held must be at least 1, and --faults at least 0")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the fleet is stopped too.
    folder = Path(tempfile.mkdtemp(prefix=f"faults-{options.seed}-")).resolve()
    print(f"Repos, instances and faults.log are in {folder}", flush=True)
    outcome = Run(Plan(options.seed, options.faults, options.held, keys=not options.no_keys), folder)()
    print(outcome)
    if not outcome.violations and not options.keep:
        shutil.rmtree(folder)
    return bool(outcome.violations)


if __name__ == "__main__":
    sys.exit(main())
