"""What the stages of one project share. Each service starts on first use, and the order of use changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ontograft._util.progress import log
from ontograft._util.workers import Executor, Threads
from ontograft.encoders.hub import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, PINNED_REVISIONS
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
        beside = Services(language=self.language)
        vars(beside)["executor"] = self.executor
        return beside

    @cached_property
    def executor(self) -> Executor:
        if self.scheduler is None:
            return Threads()
        if not all(map(find_spec, ("dask", "distributed"))):
            raise InputError("--scheduler needs Dask.", "Install it with: pip install 'ontograft[dask]'")
        from ontograft._util.workers.dask import Cluster

        return Cluster(self.scheduler)

    @cached_property
    def encoder(self) -> "Encoder":
        from ontograft.encoders.onnx import Encoder

        name, download = self._model_for("encoder")
        encoder = Encoder(name, download, self.executor)
        self._check("encoder", name, encoder.fingerprint)
        return encoder

    @cached_property
    def bert(self) -> "Bert":
        from ontograft.nn.bert import Bert

        if self.scheduler is not None:
            log.warning("This recipe's BERT runs on this machine, and not on the scheduler's workers.")
        name, download = self._model_for("bert")
        bert = Bert(name, download)
        self._check("bert", name, bert.fingerprint)
        return bert

    @cached_property
    def dictionary(self) -> "Dictionary":
        from ontograft.lexicon.dictionary import Dictionary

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

    def _model_for(self, role: Reader) -> tuple[str, bool]:
        """The name of the model for a role, and whether it may be downloaded."""
        if role == self.reader and self.encoder_name is not None:
            return self.encoder_name, True
        default = DEFAULT_BERT if role == "bert" else DEFAULT_ENCODER if self.language == "en" else MULTILINGUAL_ENCODER
        name = self.manifest[role].name if role in self.manifest else default
        # A project may come from someone else, so a name found in it is not enough to start a download.
        return name, name == default or name in PINNED_REVISIONS

    def _check(self, role: str, name: str, fingerprint: str) -> None:
        public_name = Path(name).resolve().name if Path(name).is_dir() else name
        expected = self.manifest.setdefault(role, ModelId(public_name, fingerprint, PINNED_REVISIONS.get(name)))
        if expected.fingerprint != fingerprint:
            cause = f"The project was made with another encoder than {name!r}."
            raise InputError(cause, f"Give --encoder the one that made it: {expected.name}.")
