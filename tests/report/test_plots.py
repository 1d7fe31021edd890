from statistics import NormalDist

import numpy as np
import pytest
from PIL import Image

from multibio.report.curves import AXIS_LABELS
from multibio.report.plots import draw, save_plot
from multibio.report.sheet import contact_sheet
from multibio.values.results import ConfusionPlot, LinePlot, Series

FMR, FNMR = np.array([1, 0.2, 0.001, 0]), np.array([0, 0.01, 0.3, 1])


def line_plot(kind, labels=("face",), protocols=("strict",)):
    return LinePlot("plot", "A plot", kind, [Series(n, p, FMR, FNMR) for n in labels for p in protocols])


def test_det_has_normal_deviate_axes_with_a_place_for_zero():
    axes = draw(line_plot("det"), "").axes[0]
    x, y = axes.lines[-1].get_data()
    assert x[1:3] == pytest.approx([NormalDist().inv_cdf(rate) for rate in FMR[1:3]])
    assert y[1:3] == pytest.approx([NormalDist().inv_cdf(rate) for rate in FNMR[1:3]])
    ticks = {tick.get_text(): tick.get_position()[0] for tick in axes.get_xticklabels()}
    assert axes.get_xlim()[0] < ticks["0"] == x[3] < x[2]
    assert ticks["0.1"] == pytest.approx(x[2])


def test_roc_shows_the_true_match_rate():
    assert draw(line_plot("roc"), "").axes[0].lines[0].get_ydata() == pytest.approx([100, 99, 70, 0])


def test_colour_goes_by_label_and_dashes_by_protocol():
    figure = draw(line_plot("cmc", "abcdefghi", ("paper", "strict")), "Synthetic data")
    paper, strict = figure.axes[0].lines[::2], figure.axes[0].lines[1::2]
    assert [line.get_color() for line in paper] == [line.get_color() for line in strict]
    assert len({line.get_color() for line in paper}) == 9
    assert all(one.is_dashed() and not other.is_dashed() for one, other in zip(paper, strict, strict=True))
    assert [text.get_text() for text in figure.texts] == ["Synthetic data"]


def test_confusion_is_shaded_by_each_true_identity():
    plot = ConfusionPlot("plot", "", ["a", "b"], {"strict": np.array([[3, 1], [0, 0]])})
    assert draw(plot, "").axes[0].images[0].get_array().tolist() == [[75, 25], [0, 0]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "plot",
    [
        *(line_plot(kind, ["$x^$", "_中" * 60]) for kind in AXIS_LABELS),
        line_plot("det", []),
        ConfusionPlot("plot", "", ["$x^$"] * 321, {"paper": np.eye(321), "strict": np.eye(321)}),
    ],
)
def test_every_plot_is_saved_whatever_its_labels(tmp_path, plot):
    with Image.open(save_plot(plot, "", tmp_path)) as image:
        assert image.convert("L").getextrema()[0] < 100
    assert b"/Type3" not in (tmp_path / "plot.pdf").read_bytes()


def test_contact_sheet_holds_every_preview():
    shapes = [(20, 20), (24, 2400, 1), (500, 300)] + [(64, 64)] * 30
    greys = [np.full(shape, 100 + index, np.uint8) for index, shape in enumerate(shapes)]
    red = np.full((9, 9, 3), (255, 0, 0), np.uint8)
    sheet = contact_sheet([("", greys), ("", []), ("é", [red])])
    colours = {colour for count, colour in Image.fromarray(sheet).getcolors() if count > 1000}
    assert colours >= {(255, 0, 0), *((100 + index,) * 3 for index in range(len(shapes)))}
