"""What users can see of a project, in forms that compare."""

import io
import json

from tests.marked import record


def exported(project, format, **options):
    stream = io.BytesIO()
    project.export(format, stream, **options)
    return stream.getvalue()


def tree_of(project, **options):
    return {type_["name"]: type_ for type_ in json.loads(exported(project, "json", **options))["types"]}


def state(project):
    return exported(project, "json"), exported(project, "jsonl")


def types_of(project):
    return {answer.id: answer.type for answer in project.assignments}


def names(project, *sentences):
    """The names of the types that `assign` gives."""
    answers = project.assign([record(sentence) for sentence in sentences])
    return [answer.type and project.ontology[answer.type].name for answer in answers]


def ids_with(project, *triggers):
    return [mention.id for mention in project.pile if mention.trigger.lower() in triggers]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}
