"""`bendbook schema`: JSON Schema for editors, made from the records that check the same files in a build."""

from typing import Any

import msgspec

from bendbook.model.examples import Table
from bendbook.model.settings import Options

Schema = dict[str, Any]


def manifest_schema() -> Schema:
    table, definitions = _schema_of(Table)
    definitions["Table"] |= {"required": [], "anyOf": [{"required": ["source"]}, {"required": ["extends"]}]}
    return _document("bendbook's examples.toml", definitions, additionalProperties=table)


def options_schema() -> Schema:
    """For a whole `mkdocs.yml` or `book.toml`. It says nothing of what belongs to others."""
    options, definitions = _schema_of(Options)
    plugin = {"properties": {"bendbook": {"anyOf": [options, {"type": "null"}]}}}
    # mdBook has keys of its own in that table, and its users write names with hyphens.
    own = definitions["Options"]["properties"]
    spellings = own | {name.replace("_", "-"): value for name, value in own.items()}
    preprocessor = {"properties": {"bendbook": {"properties": spellings}}}
    properties = {"plugins": {"items": plugin, **plugin}, "preprocessor": preprocessor}
    return _document("bendbook's options", definitions, properties=properties)


def _schema_of(record: type[msgspec.Struct]) -> tuple[Schema, dict[str, Schema]]:
    (reference,), definitions = msgspec.json.schema_components([record])
    for definition in definitions.values():
        definition.pop("description", None)  # a docstring, which is not for authors
        definition["additionalProperties"] = False
    return reference, definitions


def _document(title: str, definitions: dict[str, Schema], **keywords: Schema) -> Schema:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": title, "type": "object", **keywords, "$defs": definitions}
