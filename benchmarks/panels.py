"""How often the verdict is right on simulated panels, maps and mixed models, and how often intervals cover."""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks import mixed_scenarios, panel_scenarios
from benchmarks.verdicts import line, ours

SCENARIOS = [*panel_scenarios.SCENARIOS, *mixed_scenarios.SCENARIOS]
HEADINGS = ["right", "`fail`", "covers"]


def measure(index: int, arguments: argparse.Namespace) -> tuple[np.ndarray, str]:
    scenario, rows, blamed = SCENARIOS[index], [], Counter[str]()
    for trial in range(arguments.trials if scenario.n < 5000 else max(arguments.trials // 5, 10)):
        primary, scores = ours(scenario, scenario.request(arguments.seed, trial))
        blamed[primary or "nothing"] += primary not in (scenario.faults or (None,))
        rows.append(scores)
    others = ", ".join(f"{name} {times}" for name, times in blamed.most_common(3) if times)
    return np.mean(rows, axis=0) * [1, 1, 1 if scenario.has_slope else np.nan], others


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200, help="for each scenario; a fifth as many from 5,000 rows")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="run the scenarios whose group or name holds this text")
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    chosen = [i for i, scenario in enumerate(SCENARIOS) if arguments.only in f"{scenario.group} {scenario.name}"]
    by_group: dict[str, list[np.ndarray]] = {}
    line("data", "scenario", "rows", *HEADINGS, "blamed instead")
    with ProcessPoolExecutor(arguments.processes) as pool:
        for i, (rates, others) in zip(chosen, pool.map(partial(measure, arguments=arguments), chosen), strict=True):
            by_group.setdefault(SCENARIOS[i].group, []).append(rates)
            line(SCENARIOS[i].group, SCENARIOS[i].name, f"{SCENARIOS[i].n:,}", *rates.tolist(), others)
    print()
    line("data", "scenarios", *HEADINGS)
    for group, rates in by_group.items():
        line(group, len(rates), *np.ma.masked_invalid(rates).mean(axis=0).filled(np.nan).tolist())


if __name__ == "__main__":
    main()
