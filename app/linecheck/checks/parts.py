"""Runs a check's probes in each part of a two-part model."""

from collections.abc import Callable
from dataclasses import replace

from linecheck.checks.evidence import Evidence
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel

Examine = Callable[[Context, WorkingModel], Evidence]


def in_each_part(examine: Examine) -> Examine:
    """The two parts share the check's budget equally."""

    def examine_each(context: Context, working: WorkingModel) -> Evidence:
        main = examine(context, working)
        if working.zero_part is None:
            return main
        zero = examine(context, working.zero_part)
        probes = [probe._replace(method=f"{probe.method}, in the zero part") for probe in zero.probes]
        findings = [*main.findings, *(replace(f, key=(*f.key, "zero part"), in_zero_part=True) for f in zero.findings)]
        return Evidence(
            sorted([*main.probes, *probes], key=lambda probe: probe.outcome.p),
            [replace(finding, p=min(2 * finding.p, 1.0)) for finding in sorted(findings, key=lambda found: found.p)],
            main.obstacle,
        )

    return examine_each
