"""After any change, a run on the old cache must give what a run on an empty cache gives."""

import shutil

import pandas as pd
import pytest

from multibio.cache import code

ONE_CELL = [
    "tables=[comparison]",
    "modalities=[ear,palm]",
    "fusion=logistic",
    "metric=eer",
    "splits=closed_set",
]
NETWORK = ["extractor/other=small_cnn", "extractor.other.network.side=8", "trainer.epochs=2"]


def scores(run, *overrides):
    run(*ONE_CELL, *overrides)
    return pd.read_csv(next(run.folder.glob("scores/*.csv")))["score"].tolist()


def trainings(tmp_path):
    return len(list(tmp_path.glob("cache/training/*.entry")))


def other_split(table, folder):
    return table, ["splits.test=0.6"]


def other_label(table, folder):
    swapped = table.copy()
    swapped.loc[[0, 1, 2, 6, 7, 8], "subject"] = ["001"] * 3 + ["000"] * 3
    return swapped, []


def other_image(table, folder):
    for path in table["path"][:3]:  # one of each capture, so one is trained on
        shutil.copy(folder / table["path"][0].parent.parent / "011" / path.name, folder / path)
    return table[~table["path"].astype(str).str.contains("011")], []


def other_preprocessing(table, folder):
    return table, ["modality.other.width=6"]


def other_seed(table, folder):
    return table, ["seed=1"]


@pytest.mark.parametrize("change", [other_split, other_label, other_image, other_preprocessing, other_seed])
def test_a_change_is_never_served_an_old_network(run, own_data, tmp_path, change):
    table = own_data()
    unchanged = table[~table["path"].astype(str).str.contains("011")] if change is other_image else table
    before = scores(run, *own_data.use(unchanged), *NETWORK)
    changed, overrides = change(table, own_data.folder)
    arguments = [*own_data.use(changed), *NETWORK, *overrides]
    warm = scores(run, *arguments)
    assert trainings(tmp_path) > 2
    assert warm != before
    assert warm == scores(run, *arguments, f"cache={tmp_path / 'empty'}")


def test_later_stages_and_moved_data_train_nothing_again(run, own_data, tmp_path):
    arguments = [*own_data.use(own_data()), *NETWORK]
    cold = scores(run, *arguments)
    assert scores(run, *arguments, "classifier=knn") != cold
    moved = shutil.move(own_data.folder, tmp_path / "moved")
    assert scores(run, *arguments, f"dataset.manifest={moved / 'manifest.csv'}") == cold
    assert trainings(tmp_path) == 2


@pytest.mark.parametrize("changed", ["code", "weights"])
def test_changed_code_or_weights_file_is_noticed(run, own_data, tmp_path, monkeypatch, changed):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    (tmp_path / "conf/extractor").mkdir(parents=True)
    (tmp_path / "conf/extractor/mine.yaml").write_text(f"_target_: crop.Crop\nweights: {tmp_path}/size.txt\n")
    source = (
        "from pathlib import Path\n"
        "class Crop:\n"
        "    def __init__(self, weights): self.size = int(Path(weights).read_text())\n"
        "    def transform(self, X): return X.reshape(len(X), -1)[:, : self.size - {less}] - 128.0\n"
    )

    def scores_with(size, less):
        (tmp_path / "size.txt").write_text(str(size))
        (tmp_path / "crop.py").write_text(source.format(less=less))
        monkeypatch.delitem(__import__("sys").modules, "crop", raising=False)
        code._inspect.cache_clear()
        return scores(run, f"--config-dir={tmp_path / 'conf'}", *arguments, "extractor/other=mine")

    arguments = own_data.use(own_data())
    assert scores_with(60, 0) != (scores_with(60, 30) if changed == "code" else scores_with(30, 0))


def test_an_edited_config_file_is_noticed(run, own_data, tmp_path):
    (tmp_path / "conf/classifier").mkdir(parents=True)
    arguments = [*own_data.use(own_data()), f"--config-dir={tmp_path / 'conf'}"]
    found = {}
    for combine in ("mean", "max"):
        (tmp_path / "conf/classifier/mine.yaml").write_text(f"defaults: [cosine, _self_]\ncombine: {combine}")
        found[combine] = scores(run, *arguments, "classifier=mine")
    assert found["mean"] != found["max"] == scores(run, *arguments, "classifier.combine=max")
