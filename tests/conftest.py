import os
import subprocess
import sys
from itertools import count

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from multibio.run import main

pytest_plugins = ["tests.walkers"]


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test touches the developer's data, cache or MLflow store."""
    monkeypatch.setenv("MULTIBIO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MULTIBIO_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Call `multibio-run` in this process, and return its results.csv. `run.folder` is the run's folder."""
    numbers = count()

    def run(*overrides, tracking=False, plots=False):
        run.folder = tmp_path / f"run{next(numbers)}"
        with monkeypatch.context() as patch:
            if not plots:  # they take most of a small run's time
                patch.setattr("multibio.experiment.section.make_plot", lambda *_: None)
            arguments = [*overrides, f"hydra.run.dir={run.folder}", f"tracking.enabled={tracking}"]
            patch.setattr(sys, "argv", ["multibio-run", *arguments])
            main()
        return pd.read_csv(run.folder / "results.csv")

    return run


@pytest.fixture
def start(tmp_path):
    """Start `multibio-run` as a process of its own."""
    started = []

    def start(*arguments, script=None, **environment):
        program = ["-c", script] if script else ["-m", "multibio.run"]
        command = [sys.executable, *program, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "cwd": tmp_path}
        started.append(subprocess.Popen(command, env=os.environ | environment, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def own_data(tmp_path):
    """Write people as noisy patterns, with a manifest. Returns the manifest's table.

    `own_data.use(table)` saves a table, and gives the overrides for it.
    """
    folder = tmp_path / "own data é"

    def make(people=12, samples=6, modalities=("ear", "palm"), noise=60, seed=0):
        rng, rows = np.random.default_rng(seed), []
        for modality in modalities:
            for person in range(people):
                pattern = rng.normal(128, 30, (8, 8))
                for number in range(samples):
                    path = folder / modality / f"{person:03d}" / f"{number}.png"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    Image.fromarray(rng.normal(pattern, noise).clip(0, 255).astype(np.uint8)).save(path)
                    rows.append((f"{person:03d}", modality, path.relative_to(folder), f"day {number % 3}"))
        return pd.DataFrame(rows, columns=["subject", "modality", "path", "capture"])

    def use(table):
        table.to_csv(folder / "manifest.csv", index=False)
        small = ["modality.other.height=8", "modality.other.width=8"]
        return ["experiment=custom", f"dataset.manifest={folder / 'manifest.csv'}", *small]

    make.folder, make.use = folder, use
    return make
