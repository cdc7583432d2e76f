"""A benchmark folder from a user's copy of a corpus."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec.structs import replace

from ontograft._util.files import PathLike, whole
from ontograft.errors import InputError
from ontograft.formats import export, limits
from ontograft.formats.delimited import join_rows
from ontograft.formats.file import opened
from ontograft.formats.mentions import MentionSource, mentions_with_ids
from ontograft.formats.protocols import PROTOCOLS, Protocol
from ontograft.formats.reading import Context, Reading, job
from ontograft.model.mention import Mention
from ontograft.model.ontology import name_key


def build_benchmark(
    protocol: PathLike, train: MentionSource, test: MentionSource, out: PathLike, *, skip_bad: bool = False
) -> dict[str, int]:
    """Split a corpus by a protocol: `ace`, `ere`, `maven` or a JSON file. Returns the size of each file of mentions.

    The known types of `train` are the labelled mentions, and its hidden types are the pool.
    """
    folder = Path(out)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("The output folder exists already.", "Choose a new one.", str(folder))
    split = _protocol(protocol)
    with job(Reading(skip_bad=skip_bad)) as context:
        training, testing = list(_kept(train, "train", split, context)), list(_kept(test, "test", split, context))
    files = _divide(training, testing, split)
    for name, kind in (("labelled", "known"), ("pool", "hidden")):
        if not files[name]:
            raise InputError(
                f"The training data has no mention of a {kind} type.", "Check the corpus and the protocol."
            )
    if not any(mention.type in split.unknown for mention in files["test"]):
        remedy = "Give a file with labels; MAVEN's is valid.jsonl."
        raise InputError("The test data has no mention of a hidden type.", remedy)
    types = {mention.id: mention.type for mention in files["mixed"] + files["test"]}
    with whole(folder) as draft:
        draft.mkdir()
        links = [("parent", "child"), *((parent, child) for child, parent in split.tree.items())]
        (draft / "ontology.tsv").write_bytes(join_rows(links, "\t"))
        (draft / "gold.json").write_bytes(msgspec.json.encode({"new": split.unknown, "types": types}) + b"\n")
        for name, mentions in files.items():
            shown = mentions if name == "labelled" else (replace(mention, type=None) for mention in mentions)
            export("jsonl", None, ((mention, None) for mention in shown), draft / f"{name}.jsonl")
    return {name: len(mentions) for name, mentions in files.items()}


def _protocol(name: PathLike) -> Protocol:
    if str(name).lower() in PROTOCOLS:
        return PROTOCOLS[str(name).lower()]
    if not Path(name).is_file():
        raise InputError(f"There is no protocol {str(name)!r}.", f"Give {', '.join(PROTOCOLS)} or a JSON file.")
    with opened(name) as file:
        try:
            return msgspec.json.decode(file.text(limits.RECORD), type=Protocol)
        except (msgspec.DecodeError, RecursionError) as error:
            remedy = "Give an object with `tree`, `known` and `unknown`."
            raise InputError(f"This is not a protocol: {error}.", remedy, file.name) from None


def _kept(source: MentionSource, part: str, split: Protocol, context: Context) -> Iterator[Mention]:
    """The mentions of the protocol's types, spelt as it spells them."""
    spelling = {name_key(name): name for name in [*split.known, *split.unknown]}
    counts: Counter[str] = Counter()
    for mention in mentions_with_ids(source, part, context):
        if (type_ := spelling.get(name_key(mention.type or ""))) is None:
            context.note("Mentions of types outside the protocol were left out.", str(mention.type))
            continue
        counts[type_] += 1
        if split.most_per_type is None or counts[type_] <= split.most_per_type:
            yield replace(mention, id=f"{part}:{mention.id}", type=type_)


def _divide(train: list[Mention], test: list[Mention], split: Protocol) -> dict[str, list[Mention]]:
    """The papers' three sets stay whole. The known types of `mixed` come from test sentences that they ignore."""
    pool = [mention for mention in train if mention.type in split.unknown]
    tested = {mention.text for mention in test if mention.type in split.unknown}
    spare = {m.text for m in test if m.text not in tested and crc32(m.text.encode()) % 2}
    return {
        "labelled": [mention for mention in train if mention.type not in split.unknown],
        "pool": pool,
        "mixed": pool + [mention for mention in test if mention.text in spare],
        "test": [mention for mention in test if mention.text not in spare],
    }
