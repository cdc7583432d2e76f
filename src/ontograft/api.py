"""The entry points of the Python API."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from msgspec.structs import replace as with_fields

from ontograft._util.files import PathLike
from ontograft._util.progress import log
from ontograft.errors import InputError
from ontograft.formats.concept_file import read_concepts
from ontograft.formats.mentions import MentionSource
from ontograft.formats.reading import Reading, job
from ontograft.formats.trees import OntologySource, read_tree
from ontograft.lexicon.concepts import FROM_FILE
from ontograft.llm.address import Address, no_llm
from ontograft.model.mention import Mention
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import NOUNS, Run, Unit
from ontograft.model.results import Concept
from ontograft.project import Project
from ontograft.stages.recipes import DEFAULT_RECIPES, configure, read_recipe
from ontograft.stages.registry import STAGES, method_class, traits
from ontograft.stages.services import Services
from ontograft.store.database import explained
from ontograft.store.folder import check_target
from ontograft.store.store import Store
from ontograft.update.codes import catch_alls
from ontograft.update.inputs import Inputs, check_count, read_inputs, read_scored, read_text

if TYPE_CHECKING:
    from ontograft.analysis.diff import Changes

EXAMPLE = Path(__file__).parent / "example"
THIN_EVIDENCE = 3


def expand(
    pile: MentionSource,
    *,
    ontology: OntologySource | None = None,
    labelled: MentionSource | None = None,
    new_types: int | None = None,
    all_new: bool = False,
    unit: Unit | None = None,
    method: str | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    prefix: str = "NEW",
    base_iri: str | None = None,
    encoder: PathLike | None = None,
    concepts: PathLike | None = None,
    llm: str | None = None,
    llm_url: str | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    force: bool = False,
    **reading: Any,
) -> Project:
    """Find the types that `ontology` lacks in `pile`, and place, name and define them.

    The arguments are the options of `ontograft expand`; `settings` holds its `--set` pairs. With `out`, the folder is
    checked before the work and the project saved after it. Further keywords, such as `root` and `skip_bad`, say how
    to read the input.
    """
    if out is not None:
        check_target(Path(out), force)
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed {seed} is out of range.", f"Give one from 0 to {2**32 - 1}.")
    if method is not None and (unit := unit or read_recipe(method).unit) != read_recipe(method).unit:
        raise InputError(f"The recipe {method!r} does not work with --unit {unit}.", "Leave --method or --unit out.")
    address = Address.of(llm, llm_url)
    if address is None and (asking := llm_methods(settings or {})):
        raise no_llm(asking[0])
    how = Reading(**reading, unit=unit)
    language = _checked_language(how)
    with explained():
        inputs = read_inputs(pile, ontology, labelled, how)
        tree, by_record = cast(Ontology, inputs.master), inputs.unit == "record"
        recipe = configure(method or DEFAULT_RECIPES[inputs.unit], settings or {})
        kept = {} if concepts is None else _checked_concepts(concepts, inputs, how)
        check_count(new_types, None if inputs.raw else len(inputs.pile))
        inputs.notes.extend(_thin_evidence(tree, inputs.labelled, inputs.unit, how))
        declared = {stage: traits(method_class(stage, step.method)) for stage, step in recipe.steps.items()}
        space = language, declared["represent"].reads, declared["represent"].similarities
        run = Run(recipe, seed, all_new, prefix, _checked_base_iri(prefix, base_iri, tree), *space, root=how.root)
        if by_record:
            columns = {field: name if isinstance(name, str) else list(name) for field, name in how.columns.items()}
            run = with_fields(run, columns=columns, catch_all=tuple(how.catch_all))
        given = Services(encoder_name=_text(encoder), llm_address=address, kept_concepts=kept, scheduler=scheduler)
        project = Project(Store.create(run, tree), given)
        if any(stage.trains for stage in declared.values()) and (client := project.pipeline.services.llm):
            client.check()
        project._take_in(inputs, new_types)
    if concepts is not None and FROM_FILE not in project.notes:
        log.warning("No stage of this recipe reads concepts, so %s changed nothing.", concepts)
    if out is not None:
        project.save(out, force)
    return project


def detect(
    text: MentionSource, *, labelled: MentionSource | None = None, scheduler: str | None = None, **reading: Any
) -> list[Mention]:
    """Find the triggers in raw English text. `labelled` mentions adapt the search to their field."""
    return list(detect_lazily(text, labelled=labelled, scheduler=scheduler, **reading))


def detect_lazily(
    text: MentionSource, *, labelled: MentionSource | None = None, scheduler: str | None = None, **reading: Any
) -> Iterator[Mention]:
    """As `detect`, for more mentions than fit in memory. All input is checked before the first is found."""
    from ontograft.detection import TriggerFinder
    from ontograft.detection.raw_text import mentions_of

    how = Reading(**reading)
    services = Services(language=_checked_language(how), scheduler=scheduler)
    services.connect()
    sentences = read_text(text, how, services.note)
    examples = [] if labelled is None else read_scored(labelled, replace(how, columns={}), services.note)
    return mentions_of(sentences, TriggerFinder(examples, services))


def demo(out: PathLike | None = None, force: bool = False, unit: Unit = "trigger") -> Project:
    """Run `expand` on a model-written example: local news with a tree that lacks some events, or a sheet of records."""
    if unit == "record":
        columns = {"id": "Report", "text": "Narrative", "type": "Category"}
        return expand(EXAMPLE / "incidents.csv", unit=unit, columns=columns, out=out, force=force)
    tree, labelled = EXAMPLE / "ontology.tsv", EXAMPLE / "labelled.jsonl"
    return expand(EXAMPLE / "pile.jsonl", ontology=tree, labelled=labelled, out=out, force=force)


def load(
    folder: PathLike,
    *,
    encoder: PathLike | None = None,
    concepts: PathLike | None = None,
    llm: str | None = None,
    llm_url: str | None = None,
    scheduler: str | None = None,
) -> Project:
    """Open a project folder. `encoder` says where its encoder is, if that came from a folder.

    `concepts` and `llm` give concepts to mentions that the project has none for. Only an LLM named here is asked.
    """
    address = Address.of(llm, llm_url)
    store = Store.open(Path(folder))
    kept = {} if concepts is None else read_concepts(concepts)
    return Project(
        store, Services(encoder_name=_text(encoder), llm_address=address, kept_concepts=kept, scheduler=scheduler)
    )


def diff(
    old: Project | OntologySource, new: Project | OntologySource, accepted: bool = False, **reading: Any
) -> "Changes":
    """What changed between two projects or ontologies. A folder is opened as a project.

    `accepted` leaves out the proposals that still await a decision. Further keywords say how to read the trees.
    """
    from ontograft.analysis.diff import compare

    sides = [load(side) if isinstance(side, str | os.PathLike) and Path(side).is_dir() else side for side in (old, new)]
    trees = [(side.released if accepted else side.ontology) if isinstance(side, Project) else side for side in sides]
    with job(Reading(**reading)) as context:
        before, after = (read_tree(tree, context) for tree in trees)
    if isinstance(project := sides[1], Project):
        return compare(before, after, project.successors, project.splits)
    return compare(before, after)


def llm_methods(settings: Mapping[str, object]) -> list[str]:
    """The methods among these changes that ask an LLM. Unlike a recipe's own, they do not fall back without one."""
    swaps = [(stage, str(settings[stage])) for stage in STAGES if stage in settings]
    return ["=".join(swap) for swap in swaps if traits(method_class(*swap)).asks_llm]


def _checked_concepts(path: PathLike, inputs: Inputs, reading: Reading) -> dict[str, Concept]:
    kept = read_concepts(path, reading.skip_bad, inputs.notes.append)
    if inputs.pile and not any(mention.id in kept for mention in chain(inputs.labelled, inputs.pile)):
        remedy = f"Give each concept its mention's id, such as {next(iter(inputs.pile)).id!r}."
        raise InputError("None of the file's ids is a mention's.", remedy, str(path))
    return kept


def _checked_language(reading: Reading) -> str:
    if not re.fullmatch("[a-z]{2,3}", reading.base_language):
        raise InputError(f"{reading.language!r} is not a language code.", "Give --language one such as de or pt-BR.")
    return "en" if reading.base_language == "eng" else reading.base_language


def _text(name: PathLike | None) -> str | None:
    return None if name is None else str(name)


def _checked_base_iri(prefix: str, base_iri: str | None, ontology: Ontology) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
        raise InputError(f"{prefix!r} cannot start an id.", "Give --prefix letters and digits, a letter first.")
    declared = ontology.prefixes.get(prefix)
    base_iri = base_iri or ontology.base_iri(prefix)
    if not re.fullmatch(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]+', base_iri):
        raise InputError(f"{base_iri!r} is not an IRI.", "Give --base-iri one such as https://example.org/events/.")
    if declared and declared != base_iri:
        raise InputError(f"In the tree, {prefix}: stands for {declared}.", "Choose another --prefix.")
    return base_iri


def _thin_evidence(tree: Ontology, labelled: list[Mention], unit: Unit, reading: Reading) -> list[str]:
    vague = catch_alls(tree, reading.catch_all) if unit == "record" else set()
    counts = Counter(mention.type for mention in labelled)
    leaves = [id for id in tree if id != tree.root and not tree.children(id) and not tree[id].deprecated]
    thin = sorted(tree[id].name for id in leaves if counts[id] < THIN_EVIDENCE and id not in vague)
    if not thin:
        return []
    listed = ", ".join(thin[:5]) + (", …" if len(thin) > 5 else "")
    return [
        f"Thin evidence for {len(thin)} of the tree's {len(leaves)} leaves ({listed}): with under {THIN_EVIDENCE} "
        f"labelled {NOUNS[unit]}s, a type is known mostly by its name and definition."
    ]
