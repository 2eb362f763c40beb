"""Reading a YAML file into a typed structure, with errors that name the key."""

import difflib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import yaml

MAX_BYTES = 1 << 20
T = TypeVar("T")
Text = Annotated[str, msgspec.Meta(min_length=1)]


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class _Loader(yaml.CSafeLoader):
    """Plain scalars stay text, and the schema gives them their type: YAML's own guesses turn the label `no` into
    False, `007` into 7 and the hash `1234e5` into a number. A key given twice is refused."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for first, rules in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if key.value == "python" and value.tag.endswith(":float"):  # 3.10 is not 3.1
                value.tag = self.DEFAULT_SCALAR_TAG
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key `{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile(r"^(0|-?[1-9][0-9]{0,17})$"), list("-0123456789"))
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"^[-+]?([0-9]*\.[0-9]+([eE][-+]?[0-9]+)?|[0-9]+[eE]-[0-9]+|\.inf|\.nan)$"),
    None,
)
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_type_info: Callable[[type], msgspec.inspect.Type] = cache(msgspec.inspect.type_info)  # slower than reading a task


def read_yaml(path: Path, schema: type[T], fault: type[Exception]) -> T:
    """Raises `fault`, with a message that names the file, the key or line, and what is wrong."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise fault(f"{path} is larger than the limit of 1 MiB")
        text = path.read_text(encoding="utf-8-sig")
        if (document := yaml.load(text, _Loader)) is None:
            raise fault(f"{path} is empty")
        return msgspec.convert(_fit(document, _type_info(schema), ""), schema, strict=False)
    except OSError as error:
        raise fault(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise fault(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line + 1 if error.problem_mark else 1
        # Shown with escapes, since the cause is often a tab or a no-break space, here or on the line before.
        near = "\n".join(line[:80] for line in text.split("\n")[max(number - 2, 0) : number])
        advice = "Use plain spaces, and quote text that holds `: `"
        raise fault(f"{path}, line {number}: {error.problem}, near {near!r}. {advice}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise fault(f"{path} is not plain YAML: {error}") from error
    except msgspec.ValidationError as error:
        raise fault(f"{path}: {key_first(error)}") from error


def key_first(error: msgspec.ValidationError, section: str = "") -> str:
    """msgspec's message, with the key that it ends on moved to the front."""
    problem, _, inner = str(error).partition(" - at `$.")
    key = (section + inner.rstrip("`")).rstrip(".")
    return f"{key}: {problem}" if key else problem


def _fit(value: Any, kind: msgspec.inspect.Type, where: str) -> Any:
    """Walk the document beside its schema, to name an unknown key in full and to read switches."""
    info = msgspec.inspect
    match kind:
        case info.UnionType(types=options):
            for option in options:
                value = _fit(value, option, where)
        case info.BoolType() | info.AnyType() if isinstance(value, str):
            switch = _SWITCHES.get(value.lower(), value)
            return switch if isinstance(kind, info.BoolType) or value in ("true", "false") else value
        case info.AnyType() if isinstance(value, dict):
            return {key: _fit(item, kind, where) for key, item in value.items()}
        case info.DictType(value_type=inner) if isinstance(value, dict):
            return {str(key): _fit(item, inner, f"{where}{key}.") for key, item in value.items()}
        case info.VarTupleType(item_type=inner) | info.ListType(item_type=inner) if isinstance(value, list):
            return [_fit(item, inner, where) for item in value]
        case info.StructType(fields=fields, cls=cls) if isinstance(value, dict):
            known = {field.encode_name: field.type for field in fields}
            for key in value.keys() - known.keys():
                close = difflib.get_close_matches(str(key).lower(), known, n=1)
                advice = f"did you mean `{close[0]}`?" if close else f"the keys here are {', '.join(known)}"
                raise msgspec.ValidationError(f"unknown key `{where}{key}`; {advice}")
            fitted = {key: _fit(item, known[key], f"{where}{key}.") for key, item in value.items() if item is not None}
            return _checked(fitted, cls, where)
    return value


def _checked(section: dict[str, Any], schema: type, where: str) -> dict[str, Any]:
    """msgspec hides a mapping's keys in its paths (`assets[...]`), so each section is checked where it stands."""
    try:
        msgspec.convert(section, schema, strict=False)
    except msgspec.ValidationError as error:
        raise msgspec.ValidationError(key_first(error, where)) from error
    return section
