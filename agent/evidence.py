"""Source that is put before a role without its asking: at citations, and at a failure."""

import re
from collections.abc import Callable, Sequence

from agent.arguments import Refusal
from agent.clipping import excerpt
from agent.events import Notice
from agent.role_outputs import Finding, NavigatorReport
from agent.tools import show_hits
from agent.workspace import Workspace
from retrieval.results import SearchUnavailable

MOST_EXCERPTS = 8
_FRAME = re.compile(r'File "(?:\./)?((?:assets|site-packages)/[^"]+)", line (\d{1,9})')


def excerpts(findings: Sequence[Finding], workspace: Workspace, after: int = 24) -> list[tuple[Finding, str]]:
    """Read afresh, so that a role checks the code, and not another role's account of it."""
    found = []
    for finding in [finding for finding in findings if finding.line > 0][:MOST_EXCERPTS]:
        start = max(finding.line - 4, 1)
        try:
            lines = workspace.tree.read(finding.path).split("\n")[start - 1 : finding.line + after]
            found.append((finding, excerpt(lines, start, 1800)))
        except Refusal as refusal:
            found.append((finding, str(refusal)))
    return found


def citation_check(workspace: Workspace) -> Callable[[NavigatorReport], None]:
    """Sends a note back if it cites a file that is not there, but only once: a flawed note beats none."""
    warned: list[Refusal] = []

    def check(note: NavigatorReport) -> None:
        try:
            for finding in () if warned else note.citations:
                workspace.tree.locate(finding.path)
        except Refusal as refusal:
            warned.append(refusal)
            raise Refusal(f"{refusal} Cite whole paths, from assets/ or site-packages/, and finish again.") from refusal

    return check


def at_failure(output: str, workspace: Workspace) -> list[tuple[Finding, str]]:
    """Around the innermost frames that lie in an asset, or else the innermost in a package."""
    frames = [Finding(text="", path=path, line=int(line)) for path, line in _FRAME.findall(output)]
    return excerpts(
        [frame for frame in frames if frame.path.startswith("assets/")][-2:] or frames[-1:], workspace, after=6
    )


def matching(query: str, output: str, workspace: Workspace) -> str:
    """Hits for the query that was made from the failure. Only those whose symbol it names are worth their length."""
    try:
        hits = workspace.index.search(query, 5) if query else []
    except SearchUnavailable as error:
        workspace.emit(Notice(text=f"the assets cannot be searched: {error}", warning=True))
        return ""
    named = set(re.findall(r"\w+", output))
    return show_hits([hit for hit in hits if hit.symbol and named.issuperset(hit.symbol.split("."))][:2])
