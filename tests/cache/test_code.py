import importlib

import pytest

from multibio.cache import code


@pytest.fixture
def digest_with(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "lab").mkdir()
    files = {
        "__init__.py": "",
        "method.py": "import numpy\nclass Method:\n    def fit(self):\n        from .helper import SCALE\n",
        "helper.py": "SCALE = 1\n",
        "unrelated.py": "X = 1\n",
    }

    def digest_with(**changes):
        for name, text in files.items():
            (tmp_path / "lab" / name).write_text(changes.get(name.removesuffix(".py"), text))
        importlib.invalidate_caches()
        code._inspect.cache_clear()
        return code.code_digest(["lab.method.Method"])

    yield digest_with
    code._inspect.cache_clear()


def test_a_change_to_a_late_relative_import_counts(digest_with):
    assert digest_with() != digest_with(helper="SCALE = 2\n")


def test_comments_docstrings_and_other_modules_do_not(digest_with):
    assert digest_with() == digest_with(helper='"""Why."""\nSCALE  =  1  # why\n', unrelated="X = 2\n")


def test_a_library_counts_by_its_version(digest_with, monkeypatch):
    before = digest_with()
    monkeypatch.setattr(code.metadata, "version", lambda name: "0")
    assert digest_with() != before
