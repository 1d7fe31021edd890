"""One Hydra job: its experiments, their report, and the record in MLflow."""

import platform
import shlex
import sys
from datetime import datetime
from importlib import metadata
from pathlib import Path
from typing import cast

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from multibio.errors import UserError
from multibio.experiment.composer import Composer, sources_digest
from multibio.experiment.folder import RunFolder
from multibio.experiment.overrides import parse
from multibio.experiment.plan import Planner, listed
from multibio.experiment.ranking import ranking
from multibio.experiment.section import Experiment
from multibio.experiment.sweep import ERROR_FILE
from multibio.experiment.tracking import track
from multibio.pipeline.cell import Config
from multibio.pipeline.workbench import Workbench
from multibio.report.folder import write_report
from multibio.report.terminal import print_tables
from multibio.values.results import Report

LIBRARIES = (
    "multibio",
    "torch",
    "pytorch-lightning",
    "scikit-learn",
    "numpy",
    "scipy",
    "opencv-python-headless",
    "timm",
    "lightgbm",
    "hydra-core",
    "mlflow",
)


def run_job(config: DictConfig) -> None:
    hydra = HydraConfig.get()
    in_sweep = hydra.mode == RunMode.MULTIRUN
    try:
        _run(config, in_sweep)
    except (UserError, OSError) as error:
        if not in_sweep:
            sys.exit(f"error: {error}")
        print(f"error: {error}", file=sys.stderr)  # raised, it would cost the sweep its summary
        Path(hydra.runtime.output_dir, ERROR_FILE).write_text(f"{error}\n", "utf-8")


def _run(config: DictConfig, in_sweep: bool) -> None:
    hydra, started = HydraConfig.get(), datetime.now().astimezone().isoformat(timespec="seconds")
    name, path = hydra.runtime.choices["experiment"], Path(hydra.runtime.output_dir)
    # Nothing of `tracking` is recorded, as its address may hold a password.
    user = [
        o
        for o in map(parse, hydra.overrides.task)
        if o.key != "experiment" and not o.key.startswith("tracking.")
    ]
    if not isinstance(config.seed, int) or config.seed < 0:
        raise UserError(f"seed must be a whole number from 0 up, not {config.seed}.")
    bench = Workbench(Path(config.cache).expanduser())
    with bench.timing("planning"):
        sources = sources_digest(hydra.runtime.config_sources)
        planners = [
            Planner(Composer(each, sources, bench), user) for each in config.experiment.get("include", [name])
        ]
    known = [table for planner in planners for table in planner.description["tables"]]
    if unknown := set(listed(planners[0].config["tables"])) - set(known):
        raise UserError(f"{name} has no table '{min(unknown)}'. It has: {', '.join(dict.fromkeys(known))}.")

    folder = RunFolder(path, bench, config.report.max_fused_trials)
    experiments = [
        Experiment(planner, bench, folder, planner.composer.experiment * (len(planners) > 1))
        for planner in planners
    ]
    finished = {experiment: section for experiment in experiments if (section := experiment.run()).tables}
    sections = list(finished.values())
    outcomes = [outcome for experiment in experiments for outcome in experiment.outcomes.values()]
    errors = list(dict.fromkeys(outcome.note for outcome in outcomes if outcome.failed))
    if errors and all(outcome.failed for outcome in outcomes):
        raise UserError(errors[0])

    command = shlex.join(["multibio-run", f"experiment={name}", *map(str, user)])
    versions = {"python": platform.python_version()} | {library: _version(library) for library in LIBRARIES}
    warnings = [f"A cell failed: {error}" for error in errors]
    if folder.unsaved:
        warnings.append(
            f"{len(folder.unsaved)} fused cells have more trials than report.max_fused_trials, "
            "so their score files are not saved."
        )
    report = Report(sections, command, started, bench.spent(), versions, warnings)
    fingerprints = {use.dataset: use.fingerprint for section in sections for use in section.data}
    record: Config = {
        "command": command,
        "started": started,
        "versions": versions,
        "data": fingerprints,
        "seconds": report.seconds,
    }
    if in_sweep and finished:
        record |= {"overrides": list(map(str, user)), "ranking": ranking(*next(reversed(finished.items())))}
    resolved = cast(Config, OmegaConf.to_container(config, resolve=True))
    folder.finish({key: value for key, value in resolved.items() if key != "tracking"}, record)
    write_report(report, path)
    print_tables(report)
    if config.tracking.enabled:
        track(config.tracking.uri, finished, user, path)
    print(f"\nReport: {path.resolve() / 'report.html'}")
    if errors:
        failed = sum(outcome.failed for outcome in outcomes)
        raise UserError(
            "\n".join([f"{failed} of {len(outcomes)} cells failed, and the others finished.", *errors[:3]])
        )


def _version(library: str) -> str:
    return next((found.version for found in metadata.distributions(name=library)), "absent")
