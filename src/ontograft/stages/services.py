"""What the stages of one project share. Each service starts on first use, and the order of use changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace as with_fields

from ontograft._util.extras import require
from ontograft._util.progress import log
from ontograft._util.workers import Executor, Threads
from ontograft.encoders.hub import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, PINNED_REVISIONS, model_file, revision_of
from ontograft.errors import InputError
from ontograft.lexicon.concepts import Concepts
from ontograft.llm.address import Address
from ontograft.model.ontology import Ontology
from ontograft.model.recipe import ModelId, Reader, Run
from ontograft.model.results import Concept
from ontograft.model.similarities import Similarities

if TYPE_CHECKING:
    from ontograft.encoders.onnx import Encoder
    from ontograft.lexicon.dictionary import Dictionary
    from ontograft.llm.client import Client
    from ontograft.nn.bert import Bert

DEFAULT_BERT = "google-bert/bert-base-uncased"


@dataclass(frozen=True)
class Services:
    """`encoder_name` replaces the model that `reader` names. It, `llm_address` and `scheduler` are never saved.

    A model is checked against `manifest` when it is loaded, and entered there if it is new.
    """

    seed: int = 0
    language: str = "en"
    reader: Reader = "encoder"
    similarities: Similarities = field(default_factory=Similarities)
    manifest: dict[str, ModelId] = field(default_factory=dict)
    ontology: Ontology | None = None
    detection_tree: Ontology | None = None
    encoder_name: str | None = None
    llm_address: Address | None = None
    scheduler: str | None = None
    kept_concepts: dict[str, Concept] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def for_project(self, run: Run, ontology: Ontology) -> "Services":
        """What the user gave for this use, with what the project has saved."""
        return replace(
            self,
            seed=run.seed,
            language=run.language,
            reader=run.reader,
            similarities=run.similarities,
            manifest=dict(run.manifest),
            ontology=ontology,
            detection_tree=ontology if run.tree_guides_detection else None,
        )

    def note(self, text: str) -> None:
        """Tell the user something about this run, once."""
        if text not in self.notes:
            self.notes.append(text)
            log.warning("%s", text)

    def connect(self) -> None:
        """Stop now if the scheduler is out of reach or has no workers, rather than after long work."""
        _ = self.executor

    @cached_property
    def for_detection(self) -> "Services":
        """The trigger head was trained on the default encoder's states, so a run with another has that beside it."""
        if self._model_for("encoder")[0] == DEFAULT_ENCODER:
            return self
        beside = Services(language=self.language, detection_tree=self.detection_tree)
        vars(beside)["executor"] = self.executor
        return beside

    @cached_property
    def executor(self) -> Executor:
        if self.scheduler is None:
            return Threads()
        require("dask")
        from ontograft._util.workers.dask import Cluster

        return Cluster(self.scheduler)

    @cached_property
    def encoder(self) -> "Encoder":
        from ontograft.encoders.onnx import VERSION, WINDOW, Encoder

        name, download, revision = self._model_for("encoder")
        encoder = Encoder(name, download, self.executor, revision)
        files = encoder.fingerprint, encoder.network.revision, encoder.tokenizer_fingerprint
        self._check("encoder", ModelId(_public_name(name), *files, WINDOW, VERSION))
        return encoder

    @cached_property
    def bert(self) -> "Bert":
        from ontograft.encoders.passages import LONGEST, VERSION
        from ontograft.nn.bert import Bert

        if self.scheduler is not None:
            log.warning("This recipe's BERT runs on this machine, and not on the scheduler's workers.")
        name, download, revision = self._model_for("bert")
        bert = Bert(name, download, revision)
        revision = revision_of(model_file(name, "config.json", download=False, revision=revision))
        files = bert.fingerprint, revision, bert.tokenizer_fingerprint
        self._check("bert", ModelId(_public_name(name), *files, LONGEST, VERSION))
        return bert

    @cached_property
    def dictionary(self) -> "Dictionary":
        from ontograft.lexicon import index
        from ontograft.lexicon.dictionary import Dictionary

        self._check("dictionary", ModelId("WordNet", "3.0", version=index.VERSION))
        return Dictionary(self.encoder, self.language)

    @cached_property
    def llm(self) -> "Client | None":
        """None unless the user named an LLM for this very run."""
        if self.llm_address is None:
            return None
        from ontograft.llm.client import Client

        return Client(self.llm_address, self.note)

    @cached_property
    def concepts(self) -> Concepts:
        return Concepts(self.kept_concepts, self.ontology, self.llm, lambda: (self.encoder, self.dictionary), self.note)

    def check_legible(self, texts: Sequence[str]) -> None:
        """Refuse text that the representer's model cannot read."""
        from ontograft.encoders.legibility import check_legible, check_script

        if self.reader == "encoder":
            if self._model_for("encoder")[0] == DEFAULT_ENCODER:
                check_script(texts)
            check_legible(self.encoder.tokenizer, texts, english_only=self.manifest["encoder"].name == DEFAULT_ENCODER)
        elif self._model_for("bert")[0] == DEFAULT_BERT:
            if self.language != "en":
                raise InputError("This recipe's BERT reads English.", "Give --encoder a BERT for the text's language.")
            check_script(texts)
            # The default BERT has the default encoder's vocabulary, and takes far longer to load.
            check_legible(self.encoder.tokenizer, texts, english_only=True)

    def _model_for(self, role: Reader) -> tuple[str, bool, str | None]:
        """The name of the model for a role, whether it may be downloaded, and the revision that the project used."""
        saved = self.manifest.get(role)
        if role == self.reader and self.encoder_name is not None:
            return self.encoder_name, True, saved.revision if saved and saved.name == self.encoder_name else None
        default = DEFAULT_BERT if role == "bert" else DEFAULT_ENCODER if self.language == "en" else MULTILINGUAL_ENCODER
        name = saved.name if saved else default
        # A project may come from someone else, so a name found in it is not enough to start a download.
        return name, name == default or name in PINNED_REVISIONS, saved.revision if saved else None

    def _check(self, role: str, loaded: ModelId) -> None:
        saved = self.manifest.setdefault(role, loaded)
        remedy = f"Give --encoder the one that made it: {saved.name}."
        if saved.fingerprint != loaded.fingerprint:
            raise InputError(f"The project was made with another encoder than {loaded.name!r}.", remedy)
        if saved.tokenizer not in (None, loaded.tokenizer):
            raise InputError(f"The project was made with another tokenizer than that of {loaded.name!r}.", remedy)
        if (saved.window, saved.version) != (loaded.window, loaded.version):
            cause = f"This release reads text with the {role} in another way than the one that made the project."
            raise InputError(cause, "Its answers would change. Use that release, or run `ontograft expand` again.")
        # Older formats saved neither of these for a model that is not built in.
        revision = saved.revision or (loaded.revision if saved.name == loaded.name else None)
        self.manifest[role] = with_fields(saved, revision=revision, tokenizer=loaded.tokenizer)


def _public_name(model: str) -> str:
    """A folder's path is never saved."""
    return Path(model).resolve().name if Path(model).is_dir() else model
