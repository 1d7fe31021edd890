from dataclasses import replace

import pytest

from multibio.values.results import Estimate, Report, Result, Section

RESULT = Result(
    experiment="demo",
    datasets="orl",
    seed=0,
    table="table6",
    row="SVM",
    column="Accuracy",
    modalities="face+gait",
    protocol="strict",
    separation="capture",
    metric="accuracy",
    estimate=Estimate(0.9125, 0.88, 0.9375, 1200, "bootstrap over people"),
    published=None,
    status="complete",
    command="multibio-run 'tables=[table6]'",
)


@pytest.fixture
def result():
    return lambda **changes: replace(RESULT, **changes)


@pytest.fixture
def report():
    def make(*tables, names=("demo",), **changes):
        section = Section("", "A title", "", "A summary.", [], ["Forty people."], [], list(tables), [])
        sections = [replace(section, name=name, **changes) for name in names]
        return Report(sections, "multibio-run", "2025-01-01T10:00:00", {"train": 1.5}, {"numpy": "2"})

    return make
