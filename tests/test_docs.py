"""The docs' `sh` blocks need no data set, and are run here. `console` blocks need the reader's own files."""

import re
import shlex
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    lines = (shlex.split(line, comments=True) for block in blocks for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["multibio-run"]]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_run(page, tmp_path, monkeypatch):
    from multibio.run import main

    for name, text in re.findall(r"```(?:python|yaml)\n# (\S+\.\w+)\n(.*?)```", page.read_text(), re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    for arguments in commands(page):
        monkeypatch.setattr(sys, "argv", ["multibio-run", *arguments, "tracking.enabled=false"])
        main()
    results = list(tmp_path.glob("outputs/runs/**/results.csv"))
    assert len(results) >= len(commands(page))
    assert not any("not_run" in file.read_text() for file in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
