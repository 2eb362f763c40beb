"""Downloading files: from the cache or the mirror where their hash is known, else from the web, PyPI or the Hub."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from exec import cache
from exec.cache import sha256_of
from exec.sandbox import Progress
from tasks.errors import FetchError, PreparationError

TIMEOUT_SECONDS = 60


def mirror() -> Path | None:
    named = os.environ.get("BLINDREPRO_MIRROR")
    if named and not Path(named).expanduser().is_dir():
        raise PreparationError(f"BLINDREPRO_MIRROR is {named}, which is not a folder; correct it or unset it")
    return Path(named).expanduser().resolve() if named else None


def by_hash(sha256: str, label: str, fetch: Callable[[Path], object]) -> Path:
    """The cached file with this hash. `fetch` writes it to the path given, where nothing local has it."""
    wanted = sha256.lower()

    def build(folder: Path) -> None:
        target, origin = folder / "file", label
        if (local := mirror()) and (local / wanted).is_file():
            origin = f"the mirror's copy of {label}"
            shutil.copyfile(local / wanted, target)
        else:
            fetch(target)
        if (found := sha256_of(target)) != wanted:
            raise PreparationError(
                f"wrong hash: {origin} has sha256 {found}, but task.yaml says {wanted}. "
                "Nothing was kept. Correct sha256 if the new file is the right one"
            )

    return cache.entry("downloads", wanted, build) / "file"


def download(url: str, target: Path, progress: Progress) -> None:
    import requests

    name = url.rsplit("/", 1)[-1]
    progress(f"downloading {name}")
    try:
        # Without `identity`, a server may label a .gz file as compressed in transit, and it would arrive unpacked.
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS, headers={"Accept-Encoding": "identity"}) as reply:
            reply.raise_for_status()
            total, shown = int(reply.headers.get("Content-Length", 0)), time.monotonic()
            with target.open("wb") as file:
                for block in reply.iter_content(1 << 18):
                    file.write(block)
                    if time.monotonic() - shown > 2:
                        shown = time.monotonic()
                        progress(f"downloading {name}: {file.tell() >> 20} of {total >> 20 or '?'} MiB")
    except requests.RequestException as error:
        cause = f"HTTP {error.response.status_code}" if error.response is not None else type(error).__name__
        raise FetchError(
            f"cannot download {url} ({cause}). Check the address and the network, "
            "or put the file, named by its sha256, in the folder that BLINDREPRO_MIRROR names"
        ) from error


def download_from_pypi(pin: str, sha256: str, target: Path, progress: Progress) -> None:
    """Fetch the wheel or source archive of `name==version` that has this hash, without building it."""
    import pypi_simple
    import requests
    from packaging.utils import canonicalize_version

    name, version = pin.split("==")
    index = os.environ.get("PIP_INDEX_URL") or os.environ.get("UV_DEFAULT_INDEX") or pypi_simple.PYPI_SIMPLE_ENDPOINT
    try:
        with pypi_simple.PyPISimple(index) as client:
            files = client.get_project_page(name, timeout=TIMEOUT_SECONDS).packages
    except (pypi_simple.NoSuchProjectError, requests.RequestException) as error:
        raise FetchError(
            f"cannot look up {name} on PyPI ({type(error).__name__}). Check the name and the network"
        ) from error
    wanted = canonicalize_version(version)
    release = [file for file in files if canonicalize_version(file.version or "") == wanted]
    if match := [file for file in release if file.digests.get("sha256") == sha256.lower()]:
        return download(match[0].url, target, progress)
    if not release:
        raise PreparationError(f"PyPI has no release {pin}; correct the version in task.yaml")
    offered = "; ".join(f"{file.filename} is {file.digests.get('sha256')}" for file in release[:4])
    raise PreparationError(f"wrong hash: no file of {pin} has sha256 {sha256}. Correct task.yaml: {offered}")


def hub_file_names(repository: str, revision: str) -> list[str]:
    from huggingface_hub import model_info

    with _hub_errors_explained(repository):
        return [file.rfilename for file in model_info(repository, revision=revision).siblings or []]


def download_from_hub(repository: str, revision: str, name: str, target: Path, progress: Progress) -> None:
    from huggingface_hub import hf_hub_download

    progress(f"downloading {name} of {repository}")
    scratch = target.with_name(target.name + ".partial")
    with _hub_errors_explained(repository):
        Path(hf_hub_download(repository, name, revision=revision, local_dir=scratch)).rename(target)
    cache.remove_tree(scratch)


@contextmanager
def _hub_errors_explained(repository: str) -> Iterator[None]:
    import httpx2

    try:
        yield
    except (httpx2.HTTPError, OSError, ValueError) as error:
        raise FetchError(
            f"cannot fetch {repository} from Hugging Face; check its name and revision, the network, "
            f"and HF_TOKEN if it is private.\n{str(error).strip().partition(chr(10))[0]}"
        ) from error
