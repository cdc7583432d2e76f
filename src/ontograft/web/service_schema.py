"""What the service takes and gives, and its OpenAPI description. The docstrings are part of that description."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ontograft.model.recipe import Unit

LARGEST_BODY = 1_000_000
MOST_INPUTS = 1_000


class Input(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A record, raw text, or a mention: a text with `start` and `end` in characters, or with its `trigger`'s words."""

    text: str
    id: str | int | None = None
    start: int | None = None
    end: int | None = None
    trigger: str | None = None


class AssignRequest(Struct, forbid_unknown_fields=True):
    """With `nearest`, what fits no type gets the nearest, scored 0."""

    inputs: Annotated[list[Input], Meta(min_length=1, max_length=MOST_INPUTS)]
    nearest: bool = False


class Answer(Struct):
    """A line of `ontograft assign`. `type` is a type's id, or null where none fits.

    Raw text has one for each trigger, with `sentence`, `trigger`, and as `document` the input's id or position.
    A record has `runner_up`, `evidence`, and as `sure_of` the lowest sure type above an unsure one.
    """

    id: str
    type: str | None
    score: Annotated[float, Meta(ge=0, le=1)]
    type_name: str | None
    document: str | None = None
    sentence: str | None = None
    trigger: str | None = None
    runner_up: str | None = None
    evidence: list[str] = []
    sure_of: str | None = None


class AssignResponse(Struct):
    """In the order of the inputs, with the answers for raw text last."""

    answers: list[Answer]


class Health(Struct):
    """`project` changes when the folder gets another project, and `revision` with each change to one."""

    status: Literal["ok"]
    unit: Unit
    project: str
    revision: int


class Failure(Struct):
    error: str


def description(version: str, needs_token: bool) -> dict[str, Any]:
    shapes = [AssignRequest, AssignResponse, Health, Failure]
    references, schemas = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    request, answers, health, failure = ({"content": {"application/json": {"schema": ref}}} for ref in references)
    unavailable = {"503": {"description": "The project cannot be read", **failure}}
    refusals = {
        "400": "The request or one of its inputs is wrong",
        "401": "The token is missing or wrong",
        "403": "A web page sent the request to a service without a token",
        "413": f"The body is over {LARGEST_BODY:,} bytes",
    }
    assign = {
        "operationId": "assign",
        "summary": "Type mentions, records or raw text",
        "security": [{"token": []}] if needs_token else [],
        "requestBody": {"required": True, **request},
        "responses": {"200": {"description": "The answers", **answers}}
        | {status: {"description": cause, **failure} for status, cause in refusals.items()}
        | unavailable,
    }
    check = {
        "operationId": "health",
        "summary": "Whether the project can be read",
        "responses": {"200": {"description": "It can", **health}} | unavailable,
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "ontograft", "version": version},
        "paths": {"/assign": {"post": assign}, "/health": {"get": check}},
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }
