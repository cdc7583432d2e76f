"""One method's run on a benchmark folder. A finished run is kept under a digest of all that it depends on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import msgspec
import numpy as np

from ontograft._util.cache import digest
from ontograft._util.files import PathLike, whole
from ontograft._util.progress import log
from ontograft.analysis import evaluation
from ontograft.api import expand
from ontograft.arrays import Floats
from ontograft.errors import InputError
from ontograft.formats.file import opened
from ontograft.formats.reading import Reading
from ontograft.model.mention import Mention
from ontograft.model.recipe import Step
from ontograft.project import Project
from ontograft.stages.data import Batch
from ontograft.stages.recipes import configure
from ontograft.stages.registry import build, traits
from ontograft.update.inputs import read_pile

FILES = ("ontology.tsv", "labelled.jsonl", "pool.jsonl", "test.jsonl", "gold.json")


@dataclass(frozen=True)
class Options:
    """What all runs of one bench share."""

    settings: dict[str, object]
    encoder: str | None
    concepts: PathLike | None
    llm: str | None
    llm_url: str | None


class Result(msgspec.Struct):
    scores: dict[str, float]
    names: evaluation.Names
    notes: list[str]


def parse(method: str, settings: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """The recipe and the changes in `recipe+key=value+key=value`, on top of `settings`."""
    recipe, *changes = method.split("+")
    if not all("=" in change for change in changes):
        raise InputError(f"A change in {method!r} has no value.", "Write it as in halton+place=type-similarity.")
    return recipe, {**settings, **dict(change.split("=", 1) for change in changes)}


@cache
def code_version(package: Path = Path(__file__).parents[1]) -> str:
    """Changes with any code, recipe or weights of the package, also between releases."""
    files = (path for path in sorted(package.rglob("*")) if path.suffix in (".py", ".toml", ".safetensors"))
    return digest([(path.relative_to(package).as_posix(), path.read_bytes()) for path in files])


class Benchmark:
    def __init__(self, folder: Path, out: Path, options: Options) -> None:
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            remedy = "Give a folder such as `ontograft build-benchmark` makes."
            raise InputError(f"This is no benchmark folder: it lacks {', '.join(missing)}.", remedy, str(folder))
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"No folder can be made here: {error.strerror}.", "Choose another.", str(out)) from None
        self._folder, self._out, self._options = folder, out, options
        self._gold = evaluation.read_gold(folder / "gold.json")
        mentions = read_pile(folder / "test.jsonl", Reading())
        if unlisted := [mention.id for mention in mentions if mention.id not in self._gold.types]:
            remedy = 'List it under "types".'
            raise InputError(f"Test mention {unlisted[0]!r} has no gold type.", remedy, str(folder / "gold.json"))
        self._test = [mention for mention in mentions if self._gold.types[mention.id] in self._gold.new]
        if not self._test:
            remedy = 'List the new types under "new".'
            raise InputError("No test mention is of a new type.", remedy, str(folder / "gold.json"))
        self.labels = [self._gold.types[mention.id] for mention in self._test]

    def result(self, method: str, seed: int, oracle: bool) -> Result:
        """With `oracle`, a method that trains also gets the score of its best epoch."""
        path = self.file(method, seed, ".json")
        try:
            kept = msgspec.json.decode(path.read_bytes(), type=Result)
            self.vectors(method, seed)
        except (FileNotFoundError, ValueError, EOFError):
            log.info("Running %s with seed %d.", method, seed)
        else:
            log.info("Kept from an earlier run: %s with seed %d.", method, seed)
            return kept
        result, vectors = self._run(method, seed, oracle)
        with whole(path.with_suffix(".npy")) as draft, draft.open("wb") as stream:
            np.save(stream, vectors.astype(np.float16))
        with whole(path) as draft:
            draft.write_bytes(msgspec.json.encode(result))
        return result

    def vectors(self, method: str, seed: int) -> Floats:
        """Those of the test mentions, in the order of `labels`."""
        return np.asarray(np.load(self.file(method, seed, ".npy")), np.float32)

    def file(self, method: str, seed: int, suffix: str) -> Path:
        name = re.sub(r"[^\w+=-]", "_", method)[:100]
        return self._out / f"{name}-seed{seed}-{digest(self._identity, self._steps(method))[:10]}{suffix}"

    @cached_property
    def _identity(self) -> str:
        options, contents = self._options, []
        for path in [*(self._folder / name for name in FILES), *filter(None, [options.concepts])]:
            with opened(path) as file:
                contents.append(digest(file.rewound().read()))
        return digest(code_version(), contents, options.encoder, options.llm)

    def _run(self, method: str, seed: int, oracle: bool) -> tuple[Result, Floats]:
        if not (traits(build("cluster", self._steps(method)["cluster"])).trains and find_spec("torch")):
            return self._scored(self._expand(method, seed))
        from ontograft.bench.oracle import best_epoch
        from ontograft.nn.training import keeping_epochs

        with keeping_epochs() as epochs:
            project = self._expand(method, seed)
        result, vectors = self._scored(project)
        if oracle:
            pile = list(read_pile(self._folder / "pool.jsonl", Reading()))
            pool, test = map(project.pipeline.represent, (pile, self._test))
            result.scores |= best_epoch(project.pipeline, epochs, pool, test, self._gold.types)
        return result, vectors

    def _steps(self, method: str) -> Mapping[str, Step]:
        return configure(*parse(method, self._options.settings)).steps

    def _expand(self, method: str, seed: int) -> Project:
        """Only the number of new types reaches `expand`. Their labels and paths are used after it has finished."""
        options, folder = self._options, self._folder
        recipe, settings = parse(method, options.settings)
        return expand(
            folder / "pool.jsonl",
            ontology=folder / "ontology.tsv",
            labelled=folder / "labelled.jsonl",
            new_types=len(self._gold.new),
            all_new=True,
            method=recipe,
            settings=settings,
            seed=seed,
            encoder=options.encoder,
            concepts=options.concepts,
            llm=options.llm,
            llm_url=options.llm_url,
        )

    def _scored(self, project: Project) -> tuple[Result, Floats]:
        pipeline, base = project.pipeline, project.base
        answers = project.assign(self._test)
        pairs = list(zip((answer.type for answer in answers), self.labels, strict=True))
        paths = self._gold.paths_in(base)
        scores = evaluation.score(project.ontology, pairs, paths, all_new=True)

        def embedded(mentions: Sequence[Mention]) -> Batch:
            return pipeline.refined(pipeline.represent(mentions))

        test = embedded(self._test)
        known = pipeline.known(base, embedded(project.labelled))
        types, groups = np.unique(self.labels, return_inverse=True)
        golden = [test.take(np.flatnonzero(groups == number)) for number in range(len(types))]
        parents = [placement.parent for placement in pipeline.place(known, golden)]
        scores |= evaluation.golden_taxo(base, dict(zip(types.tolist(), parents, strict=True)), paths)
        names = evaluation.matched_names(project.ontology, pairs, paths)
        return Result(scores, names, pipeline.services.notes), test.vectors
