"""Check that each fit to a generated table reaches SciPy's maximum likelihood, or is degenerate."""

import argparse
import time
from collections import Counter

import numpy as np

from tests.ordinal import oracles

TOLERANCE = 1e-6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10_000)
    parser.add_argument("--proper", action="store_true", help="check the proper model (slower)")
    arguments = parser.parse_args()

    rng, start = np.random.default_rng(0), time.process_time()
    outcomes, likelihood_gaps = Counter(), []
    for _ in range(arguments.tables):
        table = oracles.generated_table(rng)
        outcome, gap = oracles.verdict(table, arguments.proper)
        outcome = "wrongly short of the maximum" if gap > TOLERANCE else outcome
        outcomes[outcome] += 1
        if outcome == "fitted":
            likelihood_gaps.append(gap)
        elif outcome.startswith("wrongly"):
            print(f"{outcome} ({gap:.2g}): {table.tolist()}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    tied = np.mean(np.abs(likelihood_gaps) <= TOLERANCE)
    print(f"SciPy ties in {tied:.1%} of the fits, and is at most {max(likelihood_gaps):.1g} ahead")
    print(f"{time.process_time() - start:.0f} s")
    raise SystemExit(any(outcome.startswith("wrongly") for outcome in outcomes))


if __name__ == "__main__":
    main()
