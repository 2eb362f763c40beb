"""A verdict, for a person."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import typer

from blindrepro.terminal import print_json, styled
from verify.verdict import Evidence, Status, Verdict

if TYPE_CHECKING:
    from evals.result import Result

_COLOURS = {Status.VERIFIED: "green", Status.REJECTED: "red", Status.ERROR: "yellow"}


def show_verdict(verdict: Verdict, more: dict[str, str] | None = None) -> None:
    rows = {}
    if verdict.value is not None:
        rows["measured"] = f"{verdict.metric} {_figure(verdict)} from {verdict.samples:,} predictions"
    if verdict.claimed is not None:
        rows["claimed"] = f"{verdict.claimed} ± {verdict.tolerance:g}"
    if verdict.status is not Status.ERROR:
        share = verdict.agreement
        rows["agreement"] = (
            "not checked" if share is None else f"{int(share * 1e4 + 1e-6) / 100:g}% with the reference run"
        )
        rows["blind"] = (
            "yes" if verdict.blind else "no" + (": a handed-in file" if verdict.evidence is Evidence.FILE else "")
        )
    headline = styled(
        verdict.status + (f" ({verdict.reason})" if verdict.reason else ""), _COLOURS[verdict.status], bold=True
    )
    typer.echo(f"\n{headline} {styled(verdict.task, bold=True)}")
    if verdict.status is not Status.VERIFIED or verdict.agreement is None:
        typer.echo(styled(f"  {verdict.message}"))
    for name, text in (rows | (more or {})).items():
        typer.echo(styled(f"  {name:<10} {text}"))


def show_result(result: "Result", folder: Path, as_json: bool) -> None:
    if as_json:
        about = {"trial": str(folder), "sandbox": result.sandbox, "ending": result.ending, "scripted": result.scripted}
        print_json(msgspec.to_builtins(result.verdict) | about | {"cost_usd": result.total.cost_usd})
        return
    more = {"sandbox": result.sandbox or "none"}
    if result.model:
        more["model"] = "SCRIPTED replies; this says nothing about any real agent" if result.scripted else result.model
        more["cost"] = _cost(result)
    if result.ending not in ("finished", "error"):
        more["ending"] = result.ending
    show_verdict(result.verdict, more | {"files": str(folder)})


def _figure(verdict: Verdict) -> str:
    value, samples = verdict.value or 0.0, verdict.samples or 0
    places = 4 if (verdict.tolerance or 0) >= 1e-4 else 6
    counted = verdict.metric in ("accuracy", "error_rate") and abs(value * samples - round(value * samples)) < 1e-6
    return f"{value:.{places}f}" + (f" ({round(value * samples):,} of {samples:,})" if counted else "")


def _cost(result: "Result") -> str:
    total = result.total
    if total.cost_usd is None and not total.calls:
        return "not metered: the agent calls its model by itself"
    price = (
        "no charge"
        if result.scripted and not total.cost_usd
        else "price unknown"
        if total.cost_usd is None
        else f"${total.cost_usd:.4f}"
    )
    return f"{price}; {'about ' if total.estimated else ''}{total.tokens:,} tokens in {total.calls} calls"
