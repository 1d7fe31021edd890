import pandas as pd
import pytest

CELL = [
    "tables=[comparison]",
    "modalities=[ear]",
    "metric=accuracy",
    "splits=closed_set",
    "tracking.enabled=false",
]


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_parallel_sweep_is_ranked_by_validation(start, run, own_data, tmp_path, launcher):
    arguments = [*own_data.use(own_data()), *CELL]
    swept = "classifier=decision_tree,cosine"
    job = start("-m", *arguments, swept, f"hydra/launcher={launcher}", "hydra.sweep.dir=sweep")
    output = job.communicate()[0]
    assert job.returncode == 0, output
    summary = pd.read_csv(tmp_path / "sweep/summary.csv")
    assert summary["overrides"].tolist() == ["classifier=cosine", "classifier=decision_tree"]
    assert (tmp_path / "sweep/summary.png").exists()
    alone = {
        metric: run(*arguments, "classifier=cosine", f"metric={metric}", f"cache={tmp_path / 'empty'}")[
            "value"
        ].item()
        for metric in ("accuracy", "validation_accuracy")
    }
    assert (summary["test_value"][0], summary["validation_value"][0]) == tuple(alone.values())


def test_a_failing_job_costs_the_sweep_its_exit_status_and_not_its_summary(run, own_data, tmp_path):
    arguments = [*own_data.use(own_data()), *CELL, f"hydra.sweep.dir={tmp_path / 'sweep'}"]
    with pytest.raises(SystemExit, match="these jobs failed: 0"):
        run("-m", *arguments, "classifier.combine=nonsense,max")
    assert pd.read_csv(tmp_path / "sweep/summary.csv")["folder"].tolist() == [1]
