"""Rendering the templates in prompts/. An undefined variable is an error."""

import functools

import jinja2

from agent.clipping import clip, numbered
from agent.patching import diff


def render(template: str, **values: object) -> str:
    return _templates().get_template(f"{template}.md").render(**values).strip()


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("agent", "prompts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"clip": clip, "numbered": numbered}
    templates.globals["diff"] = diff
    return templates
