"""Laying an asset out in the cache: once, and without its hidden files, since Landlock cannot mask one."""

import os
import shutil
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

import msgspec

from exec import cache
from exec.hiding import matcher
from exec.sandbox import Progress, Sandbox
from tasks import downloads, local_source
from tasks.digests import digest_of
from tasks.errors import InvalidTask, PreparationError
from tasks.manifest import Asset
from tasks.task import Task


def public_assets(task: Task, progress: Progress) -> dict[str, Path]:
    """What programs see."""
    shown = {name: asset for name, asset in task.manifest.assets.items() if not asset.sealed}
    return {name: _of_task(task, name, asset, progress) for name, asset in shown.items()}


def whole_assets(task: Task, progress: Progress) -> dict[str, Path]:
    """What prepare.py sees: sealed assets too, and nothing hidden."""
    whole = {
        name: msgspec.structs.replace(asset, hide=(), sealed=True) if asset.hide else asset
        for name, asset in task.manifest.assets.items()
    }
    return {name: _of_task(task, name, asset, progress) for name, asset in whole.items()}


def asset_keys(task: Task) -> dict[str, str]:
    """Each asset's identity, hidden files included, without fetching anything."""
    keys = {}
    for name, asset in task.manifest.assets.items():
        try:
            local = _local_files(asset, task.folder, _withheld(task))
        except InvalidTask as error:
            raise InvalidTask(f"assets.{name}.{error}") from error
        keys[name] = cache.key_of(msgspec.to_builtins(asset), local and digest_of(local))
    return keys


def lay_out(asset: Asset, *, base: Path, progress: Progress, withheld: Collection[Path] = ()) -> Path:
    """The asset's folder in the cache. A relative `path` starts at `base`, and `withheld` paths are not copied."""
    hidden = matcher(asset.hide)
    kind = "sealed" if asset.sealed else "assets"
    if asset.path:
        # Keyed by what is left, so that the folder's name, which Landlock shows, says nothing of what was hidden.
        whole = _local_files(asset, base, withheld)
        for glob in _idle_globs(asset, whole):
            progress(f"warning: hide: {glob!r} matches no file that would be copied from {asset.path}")
        files = {name: file for name, file in whole.items() if not hidden(name)}
        return cache.entry(kind, digest_of(files), partial(_copy, files, progress))

    def build(folder: Path) -> None:
        skipped = _fetch(asset, base, folder, hidden, progress)
        names = [*skipped, *(path.relative_to(folder).as_posix() for path in folder.rglob("*"))]
        if idle := _idle_globs(asset, names):
            raise PreparationError(
                f"hide: {idle[0]!r} matches no file. Paths start inside the asset; correct or remove it"
            )
        _delete(folder, matcher([*asset.hide, ".git"]))

    return cache.entry(kind, cache.key_of(msgspec.to_builtins(asset)), build)


def _idle_globs(asset: Asset, names: Collection[str]) -> list[str]:
    """A mistyped glob would leave its file in plain sight."""
    return [glob for glob in asset.hide if not any(map(matcher([glob]), [*names, ".git"]))]


def for_sandbox(laid_out: dict[str, Path], sandbox: Sandbox) -> dict[str, Path]:
    """An unconfined program can write in its assets, so it gets copies that no confined one will ever see."""
    if sandbox.confined:
        return laid_out
    copy = partial(shutil.copytree, symlinks=True, dirs_exist_ok=True)
    return {name: cache.entry("sealed", f"none-{at.name}", partial(copy, at)) for name, at in laid_out.items()}


def _of_task(task: Task, name: str, asset: Asset, progress: Progress) -> Path:
    try:
        return lay_out(asset, base=task.folder, progress=progress, withheld=_withheld(task))
    except PreparationError as error:
        raise PreparationError(f"{task.name}: assets.{name}: {error}") from error


def _withheld(task: Task) -> set[Path]:
    return {task.folder, task.samples_source.resolve()}


def _local_files(asset: Asset, base: Path, withheld: Collection[Path]) -> dict[str, Path]:
    return local_source.files_of(base / Path(asset.path).expanduser(), withheld) if asset.path else {}


def _copy(files: dict[str, Path], progress: Progress, folder: Path) -> None:
    progress(f"copying {len(files):,} local files to the cache")
    for name in sorted(files):
        shutil.copy(files[name], _room_for(folder / name))


def _fetch(asset: Asset, base: Path, folder: Path, hidden: Callable[[str], bool], progress: Progress) -> list[str]:
    """Returns the hidden files that it could leave unfetched."""
    from tasks import archives, git_source

    skipped = []
    if asset.git and asset.commit:
        address = str(base / asset.git) if (base / asset.git).exists() else asset.git
        git_source.check_out(address, asset.commit.lower(), folder, progress)
    elif asset.pypi and asset.sha256:
        fetch = partial(downloads.download_from_pypi, asset.pypi, asset.sha256, progress=progress)
        archives.unpack(downloads.by_hash(asset.sha256, asset.pypi, fetch), folder)
    elif asset.url and asset.sha256:
        file = downloads.by_hash(asset.sha256, asset.url, partial(downloads.download, asset.url, progress=progress))
        name = PurePosixPath(unquote(urlsplit(asset.url).path)).name or "file"
        if name.lower().endswith(archives.SUFFIXES):
            archives.unpack(file, folder)
        else:
            os.link(file, folder / name)
    elif asset.url:
        for name, sha256 in asset.files.items():
            url = f"{asset.url.rstrip('/')}/{quote(name)}"
            file = downloads.by_hash(sha256, url, partial(downloads.download, url, progress=progress))
            os.link(file, _room_for(folder / name))
    elif asset.huggingface and asset.revision:
        for name in asset.files or downloads.hub_file_names(asset.huggingface, asset.revision):
            fetch = partial(downloads.download_from_hub, asset.huggingface, asset.revision, name, progress=progress)
            if hidden(name):
                skipped.append(name)
            elif asset.files:
                os.link(downloads.by_hash(asset.files[name], name, fetch), _room_for(folder / name))
            else:
                fetch(_room_for(folder / name))
    return skipped


def _room_for(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def _delete(folder: Path, hidden: Callable[[str], bool]) -> None:
    for parent, folders, names in os.walk(folder, topdown=False):
        here = Path(parent)
        for path in (here / name for name in (*names, *folders)):
            if path.is_symlink() or path.is_file():
                if hidden(path.relative_to(folder).as_posix()) or here.name == "__pycache__":
                    path.unlink()
            elif not any(path.iterdir()):
                path.rmdir()
