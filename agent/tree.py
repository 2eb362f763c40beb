"""The files that tools may read, under the names that programs use for them.

These reads happen outside the sandbox. So `assets/` is taken from the cache and never through the workspace, where a
command may have put a link in its place, and no link is ever followed: resolving one, even only to see where it
leads, would tell of the host's files.
"""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from blindrepro import notebooks
from blindrepro.agent.arguments import Refusal
from blindrepro.surrogates import without_surrogates

MAX_READ_BYTES = 64 << 20


@dataclass(frozen=True)
class Tree:
    workspace: Path
    assets: Mapping[str, Path]
    site_packages: Path
    other_tool: str = "run_in_sandbox"
    """What a refusal recommends, for a file that cannot be read here."""

    def locate(self, name: str) -> Path:
        match PurePosixPath(name).parts:
            case ("assets", asset, *rest) if asset in self.assets:
                root = self.assets[asset]
            case ("assets", *_):
                raise Refusal(f"{name} is not in an asset. The assets are: {', '.join(self.assets) or 'none'}")
            case ("site-packages", *rest):
                root = self.site_packages
            case (*rest,):
                root = self.workspace
        if "\0" in name or ".." in rest or name.startswith("/"):
            raise Refusal(
                f"{name} is outside the workspace. Use a relative path, such as assets/... or site-packages/..."
            )
        path = root
        for part in rest:
            try:
                names = os.listdir(path)
            except OSError as error:
                raise Refusal(f"cannot reach {name}: {error.strerror}") from error
            if part not in names:
                close = without_surrogates(", ".join(difflib.get_close_matches(part, sorted(names), n=3)))
                raise Refusal(f"{name} does not exist." + (f" Beside it: {close}" if close else " Try list_files."))
            path /= part
            if not os.access(path, os.F_OK, follow_symlinks=False) or path.is_symlink():
                raise Refusal(f"{name} goes through a link or a locked folder; read it with {self.other_tool}")
        return path

    def read(self, name: str) -> str:
        path = self.locate(name)
        if not path.is_file():
            raise Refusal(f"{name} is not a regular file; use list_files for a folder")
        if (size := path.stat().st_size) > MAX_READ_BYTES:
            raise Refusal(f"{name} has {size:,} bytes, too many to read here; inspect it with {self.other_tool}")
        try:
            text = path.read_text("utf-8-sig", "replace")
        except OSError as error:
            raise Refusal(f"cannot read {name}: {error.strerror}") from error
        if "\0" in text[:8192]:
            raise Refusal(f"{name} is a binary file of {size:,} bytes; inspect it with {self.other_tool}")
        return text

    def lines(self, name: str) -> list[str]:
        """As a role sees them. A notebook that was saved on one line has none to page by, so its cells are laid out."""
        text = self.read(name).removesuffix("\n")
        if name.lower().endswith(".ipynb") and "\n" not in text.strip():
            text = notebooks.as_text(text) or text
        return text.split("\n")

    def listing(self, name: str, most: int) -> str:
        """Breadth first, so that a large tree shows its top levels."""
        start = PurePosixPath(name)
        waiting = [start]
        lines: list[str] = []
        while waiting:
            folder = waiting.pop(0)
            entries = self._entries(folder)
            # A lone folder is opened even if it is large: it is all that there is to see.
            if folder != start and len(lines) + len(entries) > most and (lines or waiting):
                lines.append(f"{folder}/ ({len(entries):,} entries)")
                continue
            for entry, size in entries[:most]:
                if size is not None:
                    lines.append(f"{folder / entry} ({size:,} bytes)")
                elif len(lines) + len(waiting) < most:
                    waiting.append(folder / entry)
                else:
                    lines.append(f"{folder / entry}/ (not opened)")
            if len(entries) > most:
                lines.append(f"{folder}/~ and {len(entries) - most:,} more")
        return without_surrogates("\n".join(sorted(lines))) or "(nothing)"

    def _entries(self, folder: PurePosixPath) -> list[tuple[str, int | None]]:
        """Names with sizes; a folder has none."""
        if folder.parts == ("assets",):
            return [(asset, None) for asset in sorted(self.assets)]
        path = self.locate(str(folder))
        if not path.is_dir():
            raise Refusal(f"{folder} is a file; use read_file")
        try:
            with os.scandir(path) as found:
                sizes = {
                    e.name: None if e.is_dir(follow_symlinks=False) else 0 if e.is_symlink() else e.stat().st_size
                    for e in found
                }
        except OSError as error:
            raise Refusal(f"cannot list {folder}: {error.strerror}") from error
        if not folder.parts:
            sizes["assets"] = None
        # These two hold host paths and build times, in their sizes too.
        shown = [entry for entry in sizes if entry != "__pycache__" and not entry.endswith(".dist-info")]
        return [(entry, sizes[entry]) for entry in sorted(shown)]
