"""Describes the JSON API, from its handlers' types."""

from functools import cache
from typing import Any, get_type_hints

import msgspec

from feedhunt.plain import TIME_FIELDS
from feedhunt.version import __version__
from feedhunt.web import json_api
from feedhunt.web.call import Call
from feedhunt.web.routing import Endpoint, Routes

routes = Routes()

Schema = dict[str, Any]
_REFERENCE = "#/components/schemas/{name}"
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


@routes.get("/openapi.json")
def openapi(call: Call) -> Schema:
    return _description() | {"servers": [{"url": call.base}]}


@cache
def _description() -> Schema:
    results = [get_type_hints(endpoint.handler)["return"] for endpoint in json_api.routes]
    answers, schemas = msgspec.json.schema_components(results, ref_template=_REFERENCE)
    for schema in schemas.values():
        for name in TIME_FIELDS & schema.get("properties", {}).keys():
            schema["properties"][name] = {"type": ["string", "null"], "format": "date-time"}
    paths: dict[str, Schema] = {}
    for endpoint, answer in zip(json_api.routes, answers, strict=True):
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint, answer)
    secret = {"type": "http", "scheme": "bearer", "description": "What `feedhunt login --secret` prints."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "feedhunt", "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"admin": secret}},
    }


def _operation(endpoint: Endpoint, answer: Schema) -> Schema:
    operation: Schema = {
        "operationId": endpoint.handler.__name__,
        "summary": endpoint.handler.__doc__,
        "security": [{"admin": []}] if endpoint.admin else [{}, {"admin": []}],
        "responses": {
            "200": {"description": "The answer.", **_content(answer)},
            "default": {"description": "Why the request was refused.", **_content(_ERROR)},
        },
    }
    if endpoint.parameters is None:
        return operation
    given = msgspec.json.schema_components([endpoint.parameters])[1][endpoint.parameters.__name__]
    if endpoint.method == "POST":
        in_path = {name: schema for name, schema in given["properties"].items() if f"{{{name}}}" in endpoint.path}
        if fields := {name: schema for name, schema in given["properties"].items() if name not in in_path}:
            required = [name for name in given.get("required", ()) if name in fields]
            operation["requestBody"] = {
                "required": True,
                **_content(given | {"properties": fields, "required": required}),
            }
        given = given | {"properties": in_path}
    parameters = [
        {
            "name": name,
            "in": "path" if f"{{{name}}}" in endpoint.path else "query",
            "required": name in given.get("required", ()),
            "schema": schema,
        }
        for name, schema in given["properties"].items()
    ]
    return operation | {"parameters": parameters}


def _content(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}
