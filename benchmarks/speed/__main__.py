"""Measures linecheck's speed beside its peers'."""

import argparse

from benchmarks.speed import batches, glm, least_squares, mixed, panels, real, uses

PARTS = {
    "real": real,
    "batches": batches,
    "least_squares": least_squares,
    "uses": uses,
    "glm": glm,
    "panels": panels,
    "mixed": mixed,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    arguments = parser.parse_args()
    for name in arguments.only:
        print(f"\n{PARTS[name].__doc__}\n")
        PARTS[name].report(arguments.alone)
