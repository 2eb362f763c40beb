"""Reading JSON that a model or its endpoint wrote."""

import json
from typing import Any


def loads(text: str, *, strict: bool = True) -> Any:
    """Half of a surrogate pair is valid JSON, but cannot be sent back or stored, so it becomes `?`."""
    return json.loads(json.dumps(json.loads(text, strict=strict), ensure_ascii=False).encode(errors="replace"))
