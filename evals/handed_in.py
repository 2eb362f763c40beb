"""Judging a predictions file that is keyed by the task's own ids."""

from pathlib import Path

from tasks.preparation import Prepared
from verify.judge import judge
from verify.predictions import Predictions
from verify.verdict import Evidence, InvalidSubmission, Verdict


def verify_file(prepared: Prepared, file: Path, *, metric_only: bool = False) -> Verdict:
    """Never blind: nothing shows how the file was made."""
    key = prepared.metric_key if metric_only else prepared.key
    submission: Predictions | InvalidSubmission
    try:
        submission = key.gold.contract(key.shape).read(file)
    except InvalidSubmission as invalid:
        submission = invalid
    return judge(submission, key, evidence=Evidence.FILE, blind=False)
