"""Tokens and cost."""

import msgspec


class Usage(msgspec.Struct, frozen=True, kw_only=True):
    """Input includes cached tokens, and output includes reasoning."""

    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    cost_usd: float | None = 0.0
    """None where any call had no known price."""
    estimated: bool = False
    """Some call came with no count, so four characters were taken for a token."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            reasoning_tokens=self.reasoning_tokens + other.reasoning_tokens,
            cost_usd=None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd,
            estimated=self.estimated or other.estimated,
        )


def estimate(sent_chars: int, received_chars: int) -> Usage:
    return Usage(
        calls=1, input_tokens=sent_chars // 4, output_tokens=received_chars // 4, cost_usd=None, estimated=True
    )
