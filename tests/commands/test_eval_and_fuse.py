import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from multibio.cli import main
from multibio.scorefiles.write import write_scores
from scripts.interval_coverage import Population

FUSE = "fuse --dev dev/a.csv dev/b.csv --eval test/a.csv test/b.csv --resamples 100"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(line.split())
        out, error = capsys.readouterr()
        assert status == ("error:" in error)
        return error if status else json.loads(out) if "--json" in line else out

    return run


def write_systems(part, separations, seed):
    random = np.random.default_rng(seed)
    for name, separation in zip("ab", separations, strict=True):
        scores = Population(20, 6, separation, personal=0.1).draw(random)
        probes = replace(scores.probes, ids=np.char.add(part, scores.probes.ids))
        write_scores(replace(scores, probes=probes), f"{part}/{name}.csv")


def test_eval_gives_rates_without_failures_and_with_them(run):
    Path("s").write_text("1 1\n" * 10 + "-1 0\n" * 9 + "-1 1\n" + "1 nan\n" * 2)
    found = run("eval s --json --threshold -5e-01")
    assert found["eer"] == pytest.approx(1 / 11)
    assert [found[name] for name in ("auc", "n_genuine", "n_impostor", "n_failures")] == [0.95, 10, 10, 2]
    assert (found["fnmr"], found["failures_as_rejections"]["fnmr"]["value"]) == (0, 2 / 12)
    assert "10 of 10 trials" in run("eval s --threshold 0")


def test_distances_and_development_thresholds(run):
    for name, text in {"g": "1\n2\n5\n", "i": "3\n8\n9\n10\n", "dev": "1 2\n-1 6\n-1 7\n"}.items():
        Path(name).write_text(text)
    assert "add --distance" in run("eval g i")
    assert "Leave out --distance" in run("eval i g --distance")
    found = run("eval g i --distance --dev dev --json")
    assert (found["threshold"], found["fmr"], found["fnmr"]) == (4, 1 / 4, 1 / 3)
    assert run("eval g i --distance --dev dev --dev-fmr 0.5 --json")["threshold"] == pytest.approx(7)
    assert "too few" in run("eval g i --distance --dev dev --dev-fmr 0.01")


def test_eval_ranks_only_a_search_and_imports_nothing_heavy(run):
    write_systems("test", (3, 3), seed=0)
    Path("pairs").write_text("a a p 1\na a p 2\nb a p 0\n")
    assert "accuracy" not in run("eval pairs --json")
    code = "import sys, multibio.cli as cli; cli.main(['eval', 'test/a.csv']); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "rank5" in words and not {"sklearn", "torch", "pandas"} & set(words)


def test_fuse_compares_every_rule_and_writes_the_best(run):
    write_systems("dev", (2.4, 2), seed=0)
    write_systems("test", (2.4, 2), seed=1)
    found = run(FUSE + " --json --out best.npz")
    results = found["results"]
    assert {entry["level"] for entry in results.values()} == {"single", "score", "rank", "decision"}
    best = results[found["recommended"]]
    assert best["level"] == "score" and best["eer"] < results["a"]["eer"] and best["p_value"] < 0.05
    assert run("eval best.npz --json")["eer"] == best["eer"]
    assert run("eval test/b.csv --json")["eer"] == results["b"]["eer"]


def test_the_evaluation_files_have_no_say_in_the_choice(run):
    write_systems("dev", (4, 0.3), seed=0)
    write_systems("test", (0.3, 4), seed=1)
    found = run(FUSE + " --rules max --json")
    assert found["recommended"] == found["best_single"] == "a"
    assert found["results"]["a"]["eer"] > found["results"]["max"]["eer"]
    assert "Recommended: face" in run(FUSE + " --rules max --names face iris")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--eval dev/a.csv dev/b.csv", "given twice"),
        ("--eval test/a.csv", "same number"),
        ("--rules either", "Choose from"),
        ("--distance 2", "out of --distance"),
        ("--metric eerr", "no metric"),
    ],
)
def test_fuse_names_mistakes(run, more, message):
    write_systems("dev", (2, 2), seed=0)
    write_systems("test", (2, 2), seed=1)
    assert message in run(f"{FUSE} {more}")
