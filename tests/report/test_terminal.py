import pytest

from multibio.report.terminal import print_tables
from multibio.values.results import Table


@pytest.mark.parametrize("width", [80, 97, 120])
@pytest.mark.parametrize("columns", [1, 3, 9])
def test_no_figure_is_cut_off(monkeypatch, capsys, result, report, width, columns):
    monkeypatch.setenv("COLUMNS", str(width))
    results = [
        result(row=row, column=f"column {column}", protocol=protocol, published=0.973, status="synthetic")
        for row in ("[bold]:dog:", "a label that goes on " * 5, "x" * 130)
        for column in range(columns)
        for protocol in ("paper", "strict")
    ]
    print_tables(report(Table("table6", "Fusion", results)))
    printed = capsys.readouterr().out
    assert (
        printed.count("91.25%") == printed.count("88.00–93.75") == 2 * printed.count("97.30%") == len(results)
    )
    assert max(map(len, printed.splitlines())) <= width
    assert "[bold]:dog:" in printed
    assert "Synthetic data" in printed
