"""The gateway's filter, held against every request that the installed SDKs of OpenAI and Anthropic can describe."""

import functools
import pkgutil
import re
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import pytest
from typing_extensions import get_type_hints, is_typeddict

from blindrepro.agent.settings import Api
from blindrepro.evals.gateway.filtering import Filter, Refused

REQUESTS = {
    "chat": (Api.CHAT, "openai.types.chat.completion_create_params:CompletionCreateParamsStreaming"),
    "responses": (Api.RESPONSES, "openai.types.responses.response_create_params:ResponseCreateParamsStreaming"),
    "beta responses": (Api.RESPONSES, "openai.types.beta.response_create_params:ResponseCreateParamsStreaming"),
    "messages": (Api.MESSAGES, "anthropic.types.message_create_params:MessageCreateParamsStreaming"),
    "beta messages": (Api.MESSAGES, "anthropic.types.beta.message_create_params:MessageCreateParamsStreaming"),
}
"""By name, so that only the worker that runs the test imports the SDKs."""
TEXT = "data:,own"
"""Stands for every string: it is inline data, the model's name, and the id of one of the trial's replies."""
OUTSIDE_FIELDS = {
    *("web_search_options", "mcp_servers", "container", "multi_agent", "conversation", "prompt"),
    *("background", "background_options", "fallbacks", "fallback_credit_token", "storage_routing"),
    *("access_programs", "billing_policy", "user_profile_id", "workspace_id", "betas"),
}
HOSTED = re.compile(
    r"web_|file_search|mcp|code_interpreter|code_execution|image_generation|container|advisor|multi_agent|program"
    r"|^url$|^fallback$"
)
INERT = {"annotations", "citations", "caller"}
"""These tell where earlier text or a call came from. Nothing is fetched for them."""
hints = functools.cache(get_type_hints)


def examples(kind, seen):
    """Values of a type that, among them, have each key and each alternative at each depth."""
    origin, arguments = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        return objects(kind, seen)
    if origin is Literal:
        return list(arguments)
    if origin in (Union, UnionType):
        return [value for one in arguments if one is not NoneType for value in examples(one, seen)]
    if origin in (dict, Mapping) or kind in (object, Any):
        return [{"name": TEXT}]
    if arguments:
        return [[value] for value in examples(arguments[0], seen)]
    return {str: [TEXT], bool: [False], int: [0], float: [0.0]}.get(kind, [])


def objects(kind, seen):
    if kind in seen:
        return []
    choices = {name: examples(hint, {*seen, kind}) for name, hint in hints(kind).items()}
    usual = {name: values[0] for name, values in choices.items() if values and name in ("type", "model", "name")}
    return [usual | {name: value} for name, values in choices.items() for value in values]


def reaches_outside(value, under=None):
    if isinstance(value, list):
        return any(reaches_outside(one, under) for one in value)
    if not isinstance(value, dict) or under in INERT:
        return False
    kind = value.get("type") if isinstance(value.get("type"), str) else ""
    if under in ("tools", "definition") and kind in ("shell", "video_read"):
        return value.get("execution") != "client" and value.get("environment", {}).get("type") != "local"
    if kind == "server_tool_use":
        return not re.match("tool_search|wait", value["name"])
    pointing = HOSTED.search(kind) or value.keys() & {"file_id", "file_url"}
    return bool(pointing) or any(reaches_outside(inner, name) for name, inner in value.items())


def sifted(request, form=Api.RESPONSES):
    sifter = Filter(form, TEXT, {TEXT})
    return sifter.request({"model": TEXT} | request), sifter


@pytest.mark.parametrize("sdk", REQUESTS)
def test_all_that_an_sdk_defines_goes_on_unless_it_reaches_outside_the_trial(sdk):
    form, kind = REQUESTS[sdk]
    requests = [request | {"model": TEXT} for request in examples(pkgutil.resolve_name(kind), set())]
    wrong = []
    for request in requests:
        kept, sifter = sifted(request, form)
        if request.keys() & OUTSIDE_FIELDS or reaches_outside(request):
            right = sifter.removed and not kept.keys() & OUTSIDE_FIELDS and not reaches_outside(kept)
        else:
            right = kept == request and not sifter.removed
        if not right:
            wrong.append((request, sifter.removed))
    assert len(requests) > 200
    assert not wrong, wrong[:5]


@pytest.mark.parametrize("switch", [{"enable_thinking": False}, {"chat_template_kwargs": {"thinking": False}}])
def test_a_local_servers_switch_for_thinking_goes_on(switch):
    assert sifted(switch, Api.CHAT)[0] == {"model": TEXT} | switch


@pytest.mark.parametrize("value", [False, 0, "", None, [], True])
def test_whatever_is_taken_out_is_reported(value):
    kept, sifter = sifted({"enable_search": value, "input": [{"role": "user", "novel": value}]})
    assert kept == {"model": TEXT, "input": [{"role": "user"}]}
    assert (sifter.removed, sifter.lost) == ({"the field enable_search", "the key novel in input"}, set())


@pytest.mark.parametrize(
    ("request_", "lost"),
    [
        ({"input": [{"type": "novel_item"}]}, True),
        ({"input": [{"role": "user", "novel": {"words": "Count the rows."}}]}, True),
        ({"input": [{"content": [{"type": "input_audio", "input_audio": {"data": "http://a.invalid"}}]}]}, True),
        ({"input": [{"content": [{"type": "image", "source": "http://a.invalid"}]}]}, True),
        ({"input": [{"role": "assistant", "audio": {"id": "another trial's"}}]}, True),
        ({"conversation": "another trial's"}, True),
        ({"input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}]}, False),
        ({"chat_template_kwargs": {"chat_template": "http://a.invalid"}}, False),
    ],
)
def test_only_what_the_model_would_have_read_counts_as_lost(request_, lost):
    kept, sifter = sifted(request_)
    assert (bool(sifter.removed), bool(sifter.lost)) == (True, lost)
    assert not re.search("novel|invalid|another|web_search", str(kept))


def test_a_thread_of_another_trial_is_not_continued():
    with pytest.raises(Refused, match="not of this trial"):
        sifted({"thread": {"type": "continue", "previous_message_id": "msg_other"}}, Api.MESSAGES)
