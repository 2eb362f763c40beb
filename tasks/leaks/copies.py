"""Copies of secrets that preparation could not simply leave out, since a program may need the file."""

from collections.abc import Iterator

from exec.hiding import matcher
from exec.sandbox import Progress
from tasks import archives
from tasks.assets import files_in, whole_asset
from tasks.instance import Instance
from tasks.leaks.contents import contents
from tasks.leaks.findings import ASSETS, ENVIRONMENT, Leak
from tasks.manifest import PUBLIC
from tasks.secrets import Fingerprints, concealed_files
from tasks.task import Task


def copies_of_secrets(instance: Instance, progress: Progress) -> Iterator[Leak]:
    """The task's own files in an archive or a package, and sealed or hidden files under another name.

    What prepare.py publishes, it publishes on purpose. A release on PyPI may well be installed whole.
    """
    room, own = instance.public.room, instance.sealed.secrets.copies
    released, private = _concealed(instance.task, progress)
    trees = {f"{ASSETS}/{name}": folder for name, folder in room.assets.items()}
    for seen_as, folder in (trees | {ENVIRONMENT: room.environment.site_packages}).items():
        known = {f"{ASSETS}/{PUBLIC}": [own], ENVIRONMENT: [own, private]}.get(seen_as, [own, private, released])
        for name, file in sorted(files_in(folder).items()):
            if file.is_symlink():
                continue
            path = f"{seen_as}/{name}".encode(errors="replace").decode()
            originals = {"": next(filter(None, (one.original_of(file) for one in known)), None)}
            if name.lower().endswith((*archives.SUFFIXES, ".gz")):
                originals |= {part.member: own.original_of(part.text.encode()) for part in contents(file) if part.text}
            for member, original in originals.items():
                if original:
                    yield Leak("secret", path, f"it is a copy of {original}", member=member)


def _concealed(task: Task, progress: Progress) -> tuple[Fingerprints, Fingerprints]:
    """The sealed and hidden files of PyPI's releases, and all others. A model's hidden files are never fetched."""
    released, private = Fingerprints(), Fingerprints()
    for file in sorted(concealed_files(task)):
        private.add(file, f"the sealed or hidden {file.name}")
    for name, asset in task.manifest.assets.items():
        if not asset.path and (asset.sealed or (asset.hide and not asset.huggingface)):
            hidden = matcher(["**"] if asset.sealed else asset.hide)
            for relative, file in sorted(files_in(whole_asset(task, name, progress)).items()):
                if hidden(relative):
                    (released if asset.pypi else private).add(file, f"the sealed or hidden {name}/{relative}")
    return released, private
