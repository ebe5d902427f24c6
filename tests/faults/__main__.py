"""Run a real fleet under faults, and check that it kept its promises."""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.faults import campaign_checks
from tests.faults.campaign import CampaignRun
from tests.faults.run import Plan, Run
from tests.support.gitea import gitea_in


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--faults", type=int, default=1000, help="how many must land")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--held", type=int, default=100, help="features held behind blockers")
    parser.add_argument("--no-keys", action="store_true", help="have the proxies randomise every dispatch key")
    parser.add_argument("--campaign", type=int, metavar="REPOS", help="run a campaign of three steps instead")
    parser.add_argument("--keep", action="store_true", help="keep the run's folder even if every check passes")
    options = parser.parse_args()
    if options.held < 1 or options.faults < 0:
        parser.error("--held must be at least 1, and --faults at least 0")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the fleet is stopped too.
    folder = Path(tempfile.mkdtemp(prefix=f"faults-{options.seed}-")).resolve()
    print(f"Repos, instances and faults.log are in {folder}", flush=True)
    broken = (run_campaign if options.campaign else run_fleet)(options, folder)
    if not broken and not options.keep:
        shutil.rmtree(folder)
    return bool(broken)


def run_fleet(options, folder):
    print(outcome := Run(Plan(options.seed, options.faults, options.held, keys=not options.no_keys), folder)())
    return outcome.violations


def run_campaign(options, folder):
    run, started = (
        CampaignRun(folder, gitea_in(folder), options.seed, options.faults, options.campaign),
        time.monotonic(),
    )
    evidence, record = run(), run.record
    print(f"Seed {options.seed}: {record.landed} faults in {time.monotonic() - started:.0f} s")
    print(f"{record.during_work} of them while work was open")
    for heading, counts in (("Faults", record.faults), ("Failures that the same apply did not mend", run.retried)):
        print(f"{heading}:", *(f"  {times:5} {what}" for what, times in counts.most_common()), sep="\n")
    broken = campaign_checks.violations(evidence) | ({"no_500": record.server_errors} if record.server_errors else {})
    print(*(f"BROKEN {check}: {it}" for check, found in broken.items() for it in found), sep="\n", end="")
    print("" if broken else "Every check passed")
    return broken


if __name__ == "__main__":
    sys.exit(main())
