import zipfile

import pytest

from exec.environments import host_environment
from exec.sandbox import EnvironmentSpec, SandboxError


def build(*packages, hide=()):
    return host_environment(EnvironmentSpec(packages, hide), lambda line: None)


@pytest.mark.slow
def test_hidden_files_go_with_their_bytecode_and_other_environments_keep_them(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "toy-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("toy/__init__.py", "")
        wheel.writestr("toy/labels.py", "GOLD = 1")
        wheel.writestr("toy-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1\n")
        wheel.writestr("toy-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("toy-1.dist-info/RECORD", "")
    monkeypatch.delenv("UV_FIND_LINKS", raising=False)
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("UV_OFFLINE", "1")
    assert not list(build("toy==1", hide=("toy/labels.py",)).site_packages.rglob("labels*"))
    assert sorted(path.suffix for path in build("toy==1").site_packages.rglob("labels*")) == [".py", ".pyc"]


def test_a_glob_that_hides_nothing_is_refused():
    with pytest.raises(SandboxError, match="matches no file"):
        build(hide=("typo/*",))


def test_a_package_cannot_be_an_option():
    with pytest.raises(SandboxError, match="not a package"):
        build("--no-deps")
