import pytest


@pytest.fixture
def job(tmp_path, monkeypatch):
    """The folder of the test's job. The command runs beside it, away from any .env of the developer's."""
    monkeypatch.chdir(tmp_path)
    return tmp_path / "job"
