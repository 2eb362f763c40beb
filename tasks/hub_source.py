"""Files of a Hugging Face repository at one revision."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exec import cache
from exec.sandbox import Progress
from tasks.errors import PreparationError


def file_names(repository: str, revision: str) -> list[str]:
    from huggingface_hub import model_info

    with _explained(repository):
        return [file.rfilename for file in model_info(repository, revision=revision).siblings or []]


def download(repository: str, revision: str, name: str, target: Path, progress: Progress) -> None:
    from huggingface_hub import hf_hub_download

    progress(f"downloading {name} of {repository}")
    scratch = target.with_name(target.name + ".partial")
    with _explained(repository):
        Path(hf_hub_download(repository, name, revision=revision, local_dir=scratch)).rename(target)
    cache.remove_tree(scratch)


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    import httpx2

    try:
        yield
    except (httpx2.HTTPError, OSError, ValueError) as error:
        raise PreparationError(
            f"cannot fetch {repository} from Hugging Face; check its name and revision, the network, "
            f"and HF_TOKEN if it is private.\n{str(error).strip().partition(chr(10))[0]}"
        ) from error
