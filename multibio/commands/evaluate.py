"""`multibio eval`: error rates of a score file, with intervals."""

import argparse
import math
import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from multibio.commands import scoring
from multibio.errors import UserError

if TYPE_CHECKING:
    from multibio.scorefiles.read import ScoreFile
    from multibio.values.results import Estimate
    from multibio.values.scores import Scores

VERIFICATION = ("eer", "auc", "fnmr_at_fmr_0.01", "fnmr_at_fmr_0.001", "fnmr_at_fmr_0.0001")
AT_THRESHOLD = ("threshold", "fmr", "fnmr", "hter")
RANKS = (5, 10)
OPEN_SET = ("fnir_at_fpir_0.1", "fnir_at_fpir_0.01")


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "eval",
        help="error rates of a score file, with intervals",
        description="Reads 'label score', 'claimed real probe score', 'claimed model real probe score', CSV "
        "with a header, and the files in a run's scores folder. With two files: genuine and impostor scores, "
        "or 'query template score' and the true pairs.",
    )
    # Before Python 3.13, argparse takes -8e-03 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("second", type=Path, nargs="?", metavar="IMPOSTOR_FILE", help="or the true pairs")
    parser.add_argument("--distance", action="store_true", help="lower means more alike")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--threshold", type=float, help="give FMR, FNMR and HTER at this threshold")
    source.add_argument(
        "--dev",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="or at the EER threshold of these development scores",
    )
    parser.add_argument(
        "--dev-fmr", type=float, metavar="RATE", help="set that threshold at this FMR instead"
    )
    parser.add_argument(
        "--metric", action="append", default=[], metavar="NAME", help="one more figure, such as rank20"
    )
    scoring.add_output_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from multibio.metrics.summary import summarise

    _check(options)
    file = _read([options.file, options.second], options.distance)
    development = _read(options.dev, options.distance).scores if options.dev else None
    counts = _counts(file)
    sign = -1 if options.distance else 1
    threshold = _threshold(options, development, sign)
    verification = [*VERIFICATION, *(AT_THRESHOLD if threshold is not None else ())]
    settings = {"threshold": threshold, "seed": options.seed, "resamples": options.resamples}
    names = dict.fromkeys([*verification, "fta", *_identification(file.scores), *options.metric])
    estimates = summarise(file.scores, list(names), development=development, missing="exclude", **settings)
    for name, estimate in estimates.items():
        if "threshold" in name and estimate.value is not None:
            estimates[name] = replace(estimate, value=sign * estimate.value)
    rates = [name for name in verification if name != "threshold"]
    rejected = summarise(file.scores, rates, **settings) if counts["n_failures"] else {}
    if not options.json:
        _print(counts, estimates, rejected, file.notes)
        return
    scoring.print_json(
        {name: estimate.value for name, estimate in estimates.items()}
        | counts
        | {
            "estimates": {name: asdict(estimate) for name, estimate in estimates.items()},
            "failures_as_rejections": {name: asdict(estimate) for name, estimate in rejected.items()},
            "notes": file.notes,
        }
    )


def _check(options: argparse.Namespace) -> None:
    scoring.check_output_options(options)
    if options.dev and len(options.dev) > 2:
        raise UserError("--dev takes one file, or two as FILE and IMPOSTOR_FILE are.")
    if options.dev_fmr is not None and not (options.dev and 0 <= options.dev_fmr < 1):
        raise UserError("--dev-fmr takes a fraction such as 0.001, and needs --dev FILE.")
    if options.threshold is not None and not math.isfinite(options.threshold):
        raise UserError("--threshold must be a finite number.")


def _read(paths: list[Path], distance: bool) -> "ScoreFile":
    from multibio.scorefiles.read import read_scores

    file = read_scores(paths[0], next(iter(paths[1:]), None), distance)
    mend = "Leave out --distance." if distance else "If the scores are distances, add --distance."
    scoring.check_direction(paths[0], file.scores, mend + " The genuine file goes first." * any(paths[1:]))
    return file


def _threshold(options: argparse.Namespace, development: "Scores | None", sign: int) -> float | None:
    from multibio.metrics.verification import ErrorCurve

    if development is None:
        return None if options.threshold is None else sign * options.threshold
    curve = ErrorCurve(development.values, development.genuine, "exclude")
    if options.dev_fmr is None:
        return curve.eer_threshold()
    if 0 < options.dev_fmr * len(curve.impostor) < 1 - 1e-9:
        raise UserError(
            f"{options.dev[0]} has too few impostor trials ({len(curve.impostor):,}) to set a threshold at "
            f"FMR {options.dev_fmr:g}. Give more, or a higher --dev-fmr."
        )
    return curve.threshold_at_fmr(options.dev_fmr)


def _identification(scores: "Scores") -> list[str]:
    from multibio.metrics.identification import enrolled
    from multibio.scorefiles.read import is_search

    if not is_search(scores):
        return []
    identities = len(set(scores.sides[1].identities))
    ranks = [f"rank{rank}" for rank in RANKS if rank < identities]
    return ["accuracy", *ranks, *(() if enrolled(scores).all() else OPEN_SET)]


def _counts(file: "ScoreFile") -> dict[str, int]:
    import numpy as np

    failed, genuine = np.isnan(file.scores.values), file.scores.genuine
    return {
        "n_genuine": int(np.count_nonzero(genuine & ~failed)),
        "n_impostor": int(np.count_nonzero(~genuine & ~failed)),
        "n_failures": int(np.count_nonzero(failed)),
        "n_attacks": file.attacks,
    }


def _print(
    counts: dict[str, int],
    estimates: dict[str, "Estimate"],
    rejected: dict[str, "Estimate"],
    notes: list[str],
) -> None:
    print(
        "{n_genuine:,} genuine and {n_impostor:,} impostor trials, {n_failures:,} failures".format(**counts)
    )
    rows = [["metric", "value [95% interval]", "count", "failures as rejections" if rejected else "", ""]]
    methods = set()
    for name, estimate in estimates.items():
        method, *remarks = estimate.ci_method.split("; ")
        if estimate.ci_low is None:
            remarks = [method]
        else:
            methods.add(method)
        other = scoring.shown(name, rejected[name]) if name in rejected else ""
        rows.append([name, scoring.shown(name, estimate), _count(name, estimate), other, "; ".join(remarks)])
    print()
    scoring.print_table(rows)
    print()
    for method in methods:
        print(f"Intervals: {method}.")
    if rejected:
        print("Verification rates are of the trials with a score. Rank figures count a failure as a miss.")
    if counts["n_attacks"]:
        print(f"{counts['n_attacks']:,} attack trials are left out.")
    for note in notes:
        print(note)


def _count(name: str, estimate: "Estimate") -> str:
    if estimate.value is None or estimate.n is None:
        return ""
    unit = "probes" if re.match("accuracy|rank|f1|fnir|recognition", name) else "trials"
    share = "" if re.search("eer|auc|hter|f1", name) else f"{round(estimate.value * estimate.n):,} of "
    return f"{share}{estimate.n:,} {unit}"
