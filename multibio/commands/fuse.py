"""`multibio fuse`: every fusion rule on several systems' score files."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from multibio.commands import scoring
from multibio.errors import UserError

if TYPE_CHECKING:
    from multibio.fusion.base import Rule
    from multibio.fusion.contest import Outcome
    from multibio.scorefiles.join import Joined


def add_parser(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "fuse",
        help="compare fusion rules on several systems' score files",
        description="Joins the files by probe and reference, fits each rule on the development files, and "
        "compares it with the best single system on the evaluation files.",
    )
    files = {"type": Path, "nargs": "+", "required": True, "metavar": "FILE"}
    parser.add_argument("--dev", **files, help="development scores, one file a system")
    parser.add_argument("--eval", **files, help="evaluation scores, in the same order")
    parser.add_argument("--names", nargs="+", metavar="NAME", help="of the systems (their file names)")
    parser.add_argument(
        "--distance",
        type=int,
        nargs="+",
        default=[],
        metavar="N",
        help="the systems, from 1, that give distances",
    )
    parser.add_argument("--rules", nargs="+", metavar="RULE", help="such as sum or logistic (all)")
    parser.add_argument("--normaliser", choices=["min_max", "z_score", "tanh", "none"], help="(min_max)")
    parser.add_argument(
        "--missing", choices=["available", "reject"], help="if a system lacks a trial (available)"
    )
    parser.add_argument("--metric", default="eer", help="picks the rule, and is tested (eer)")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="write the recommended scores (.csv or .npz)"
    )
    scoring.add_output_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    _check(options)
    notes: list[str] = []
    development, evaluation = (
        _joined(paths, options.distance, notes) for paths in (options.dev, options.eval)
    )

    from multibio.fusion.contest import run_contest  # scikit-learn is slow to import, so mistakes go first
    from multibio.scorefiles.read import is_search
    from multibio.scorefiles.write import write_scores

    dense = development.trials.pairs is None and evaluation.trials.pairs is None
    rules = _rules(options, dense, notes)
    names = options.names or [path.stem for path in options.eval]
    if len(set(names) - set(rules)) < len(names):
        names = [f"{number}:{name}" for number, name in enumerate(names, start=1)]
    if shared := len(_probes(development) & _probes(evaluation)):
        notes.append(
            f"{shared:,} evaluation probes have ids of development probes. If they are the same samples, "
        )
        notes[-1] += "the figures are too good."
    metrics = list(
        dict.fromkeys([options.metric, "eer", "hter", *["accuracy"] * is_search(evaluation.trials)])
    )
    outcome = run_contest(development, evaluation, names, rules, metrics, options.resamples, options.seed)
    if options.out:
        write_scores(outcome.scores, options.out)
    genuine = int(evaluation.trials.genuine.sum())
    counts = {"n_genuine": genuine, "n_impostor": evaluation.trials.genuine.size - genuine}
    if not options.json:
        _print(outcome, metrics, counts, notes)
        return
    results = {
        name: {metric: estimate.value for metric, estimate in entry.estimates.items()}
        | asdict(entry)
        | (asdict(outcome.comparisons[name]) if name in outcome.comparisons else {})
        for name, entry in outcome.entries.items()
    }
    choice = {"metric": options.metric, "recommended": outcome.recommended, "best_single": outcome.baseline}
    scoring.print_json({**choice, **counts, "results": results, "notes": notes})


def _check(options: argparse.Namespace) -> None:
    scoring.check_output_options(options)
    systems = len(options.dev)
    if systems < 2 or len(options.eval) != systems or len(options.names or options.dev) != systems:
        raise UserError("Give two systems or more, and the same number after --dev, --eval and any --names.")
    if not all(1 <= number <= systems for number in options.distance):
        raise UserError(f"--distance takes the numbers of systems, from 1 to {systems}.")
    if "threshold" in options.metric:
        raise UserError("A threshold cannot pick a rule. Give --metric a rate, such as eer.")
    if options.out and options.out.suffix.lower() not in (".csv", ".npz"):
        raise UserError("--out must end in .csv or .npz.")
    paths = [path.resolve() for path in (*options.dev, *options.eval, options.out) if path]
    for path in paths:
        if paths.count(path) > 1:
            raise UserError(
                f"{path} is given twice. Each system needs its own development and evaluation file."
            )


def _joined(paths: list[Path], distances: list[int], notes: list[str]) -> "Joined":
    import numpy as np

    from multibio.scorefiles.join import join
    from multibio.scorefiles.read import read_scores

    files = {}
    for number, path in enumerate(paths, start=1):
        file = read_scores(path, distance=number in distances)
        mend = (
            f"Take {number} out of --distance."
            if number in distances
            else f"For distances, add --distance {number}."
        )
        scoring.check_direction(path, file.scores, mend)
        files[str(path)] = file.scores
        notes += file.notes + [f"{path}: {file.attacks:,} attack trials are left out."] * bool(file.attacks)
    joined = join(files)
    absent = np.isnan(joined.systems).reshape(-1, len(paths))
    for path, column in zip(paths, absent.T, strict=True):
        if column.any():
            notes.append(f"{path} has no score for {column.sum():,} of {len(column):,} trials.")
    return joined


def _probes(joined: "Joined") -> set[tuple[str, str]]:
    probes = joined.trials.sides[0]
    return set(zip(probes.ids, probes.identities, strict=True))


def _rules(options: argparse.Namespace, dense: bool, notes: list[str]) -> dict[str, "Rule"]:
    from multibio.fusion.catalogue import shipped_rules

    rules = {
        name: rule
        for name, rule in shipped_rules().items()
        if rule.level != "feature" and not rule.uses_labels
    }
    if unknown := set(options.rules or ()) - set(rules):
        raise UserError(
            f"There is no rule {min(unknown)!r} for score files. Choose from: {', '.join(rules)}."
        )
    if options.rules:
        rules = {name: rules[name] for name in options.rules}
    else:
        # Ties go to the earlier rule, so the plainest comes first.
        order = sorted(
            rules, key=lambda name: (name != "sum", ["score", "rank", "decision"].index(rules[name].level))
        )
        rules = {name: rules[name] for name in order if dense or rules[name].level != "rank"}
        if not dense:
            notes.append("Rank rules are left out, as not every probe was compared with every reference.")
    given = {"normaliser": options.normaliser, "missing": options.missing}
    for rule in rules.values():
        rule.set_params(
            **{name: value for name, value in given.items() if value and name in rule.get_params()}
        )
    return rules


def _print(outcome: "Outcome", metrics: list[str], counts: dict[str, int], notes: list[str]) -> None:
    from multibio.values.results import Estimate

    deciding = metrics[0]
    print("{n_genuine:,} genuine and {n_impostor:,} impostor evaluation trials\n".format(**counts))
    rows = [["", "system", "level", f"dev {deciding}", *metrics, f"{deciding} change", "p"]]
    for name, entry in outcome.entries.items():
        test = outcome.comparisons.get(name)
        rows.append(
            [
                "*" if name == outcome.recommended else "",
                name,
                entry.level,
                scoring.shown(deciding, Estimate(entry.development)),
                *(scoring.shown(metric, entry.estimates[metric]) for metric in metrics),
                scoring.shown(deciding, Estimate(test.difference.value)) if test else "",
                f"{test.p_holm:.2g}" if test and test.p_holm is not None else "",
            ]
        )
    scoring.print_table(rows)
    print(f"\n* Recommended: {outcome.recommended}, by {deciding} cross-validated on the development files.")
    print(f"Change and p (paired, Holm-corrected): against {outcome.baseline}, the best single system there.")
    if method := outcome.entries[outcome.recommended].estimates["eer"].ci_method.split("; ")[0]:
        print(f"95% intervals: {method}.")
    print("A trial without a score counts as rejected.", *notes, sep="\n")
