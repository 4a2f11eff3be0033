"""Does each row bring its own information? Probes whatever the request declares, or else bare row order."""

from dataclasses import replace

from linecheck.checks import candidates, clusters, serial
from linecheck.checks.evidence import Evidence, Finding, Probe
from linecheck.models.context import Context
from linecheck.models.view import View

# Of the clusters' share.
LEVEL_SHARE = 0.85
# Bare row order, beside declared candidates.
ROW_ORDER_SHARE = 0.1


def is_declared(context: Context) -> bool:
    return context.fit.is_ordered or context.fit.clusters is not None or bool(context.candidates)


def examine(view: View) -> Evidence:
    context, fit = view.context, view.context.fit
    share = 1 / max((fit.clusters is not None) + fit.is_ordered + bool(context.candidates), 1)
    found: list[tuple[Probe, Finding]] = candidates.left_out(view, context.candidates, share)
    best = min((finding for _, finding in found), key=lambda finding: finding.p, default=None)
    # Rows that share a left-out column often lie together too, which is no second problem.
    after: tuple[Finding, ...] = ()
    if best and best.p < context.options.alpha and not (rest := best.repair(view)).is_spent:
        view, after = rest, (best,)
    of_candidates, found, lagged = found, [], list[tuple[Probe, Finding]]()
    after_level = after
    obstacle = "There are too few neighbouring rows to compare."
    if fit.clusters is not None and fit.spec.cluster_by is not None:
        name, codes = fit.spec.cluster_by, fit.clusters.codes
        found += clusters.shared_slopes(view, name, codes, share * (1 - LEVEL_SHARE))
        if level := clusters.shared_level(view, name, codes, share * LEVEL_SHARE):
            found.append(level)
            # A shared level makes neighbours alike too, so lags are judged on what it leaves.
            if fit.has_usable_order and level[1].p < context.options.alpha:
                view, after_level = level[1].repair(view), (*after, level[1])
        obstacle = f"The model already gives each {name} its own level, or each has one row, so no likeness can show."
    elif fit.times is not None and not fit.has_usable_order:
        name = str(fit.spec.order_by)
        level = clusters.shared_level(view, name, fit.times.as_category().codes, share)
        found += [level] if level and level[1].p < context.options.alpha else []
        obstacle = (
            f"Many rows share a value of {name}, so that order cannot show whether they are independent. "
            "If the rows are several series, name them in cluster_by."
        )
    elif not fit.is_ordered and serial.is_sorted_by_response(fit):
        obstacle = "The rows are sorted by the response, so their order says nothing about how they were collected."
    elif not fit.is_ordered:
        found += serial.row_order(view, ROW_ORDER_SHARE if context.candidates else 1)
    if fit.has_usable_order and not view.is_spent:
        lagged = serial.lags(view, share)
    found = of_candidates + [
        (probe, replace(finding, after=(*repairs, *finding.after)))
        for repairs, part in ((after, found), (after_level, lagged))
        for probe, finding in part
    ]
    found.sort(key=lambda item: (item[1].p, -max(item[1].effects.values())))
    return Evidence([probe for probe, _ in found], [finding for _, finding in found], obstacle)
