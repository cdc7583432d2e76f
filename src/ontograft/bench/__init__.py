"""The papers' tables for a benchmark folder, in their setting: a pile of new types only, whose number is given."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ontograft._util.files import PathLike, text_cache_folder
from ontograft._util.progress import log
from ontograft.analysis import evaluation
from ontograft.api import llm_methods
from ontograft.bench import plots, tables
from ontograft.bench.runs import Benchmark, Options, parse
from ontograft.errors import InputError
from ontograft.llm.address import no_llm
from ontograft.stages.recipes import configure


def bench(
    folder: PathLike,
    methods: Sequence[str],
    *,
    seeds: int = 1,
    settings: Mapping[str, object] | None = None,
    out: PathLike | None = None,
    bertscore: str | None = None,
    draw: bool = True,
    encoder: str | None = None,
    concepts: PathLike | None = None,
    llm: str | None = None,
    llm_url: str | None = None,
) -> str:
    """Run what `out` does not hold yet, with the seeds from 0, and return the tables as Markdown.

    A method is a recipe with any changes, as in `halton+place=type-similarity`, or a group: `papers` or `ablations`.
    """
    if seeds < 1:
        raise InputError(f"{seeds} seeds are too few.", "Give --seeds a number from 1 up.")
    options = Options(dict(settings or {}), encoder, concepts, llm, llm_url)
    chosen = _checked(methods, options)
    name = Path(folder).resolve().name
    benchmark = Benchmark(Path(folder), text_cache_folder() / "bench" / name if out is None else Path(out), options)
    scorer = evaluation.bertscorer(bertscore) if bertscore else None
    results = {
        method: [benchmark.result(method, seed, tables.shows(method, "oracle_bcubed")) for seed in range(seeds)]
        for method in chosen
    }
    for method, runs in results.items():
        if scorer and tables.shows(method, "bertscore"):
            for result in runs:
                result.scores["bertscore"] = scorer(result.names)
        if draw and tables.shows(method, "bcubed"):
            plots.draw(method, benchmark.vectors(method, 0), benchmark.labels, benchmark.file(method, 0, ".png"))
    remarks = [f"BERTScore is by {bertscore}."] if bertscore else []
    return tables.render(name, results, [*remarks, *(f"Changed: {k}={v}." for k, v in options.settings.items())])


def _checked(methods: Sequence[str], options: Options) -> list[str]:
    """The methods with each group spelt out. A mistake in any shows before the first runs."""
    chosen = []
    for given in methods:
        for method in tables.group(given) or [given]:
            recipe, changes = parse(method, options.settings)
            configure(recipe, changes)
            if options.llm or not llm_methods(changes):
                chosen.append(method)
            elif method == given:
                raise no_llm(method)
            else:
                log.warning("Left out %s, which needs --llm.", method)
    if not chosen:
        raise InputError("There is no method to run.", "Give --method a recipe, or `papers` for all that they compare.")
    return list(dict.fromkeys(chosen))
