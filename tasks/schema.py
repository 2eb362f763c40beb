"""The JSON Schema of task.yaml, for editors. Loading a task also checks how its keys fit together."""

import json

import msgspec

from tasks.manifest import NAME, Manifest
from verify.rules import SCALES


def schema_text() -> str:
    schema = msgspec.json.schema(Manifest)
    sections = {name: definition.get("properties", {}) for name, definition in schema["$defs"].items()}
    sections["Claim"]["metric"] |= {"anyOf": [{"enum": list(SCALES)}, {"pattern": r"^.+\.py:\w+$"}]}
    sections["Claim"]["tolerance"] |= {"minimum": 0}
    sections["Manifest"]["name"] |= {"pattern": NAME.replace(r"\Z", "$")}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"
