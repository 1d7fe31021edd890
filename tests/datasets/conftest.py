import pytest


@pytest.fixture
def touch(tmp_path):
    """Make empty files under tmp_path: a reader that decoded them would fail."""

    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return tmp_path

    return make
