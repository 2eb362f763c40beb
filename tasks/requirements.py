"""The packages that a task installs."""

import re

from packaging.utils import canonicalize_name

from tasks.task import Task


def package_names(task: Task) -> set[str]:
    """Those that task.yaml lists, for programs or for prepare.py. Their own dependencies are not followed."""
    pins = task.manifest.environment.packages + task.manifest.samples.packages
    return {canonicalize_name(re.split(r"[^\w.-]", pin.strip())[0]) for pin in pins}
