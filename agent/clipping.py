"""Shortening text for a model."""


def clip(text: str, most: int) -> str:
    """Keep the head and the tail: a log's start says what ran, and its end says what broke."""
    if len(text) <= most:
        return text
    head = most * 2 // 5
    return f"{text[:head]}\n[... {len(text) - most:,} characters left out ...]\n{text[head - most :]}"


def numbered(text: str, first: int = 1) -> str:
    lines = text.removesuffix("\n").split("\n")
    return "\n".join(f"{number:>4}  {line}" for number, line in enumerate(lines, first))
