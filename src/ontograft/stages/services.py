"""What the stages of one run share. Each service is started when a stage first asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ontograft._util.progress import log
from ontograft._util.workers import Executor, Threads
from ontograft.arrays import State
from ontograft.encoders.hub import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, PINNED_REVISIONS
from ontograft.errors import InputError
from ontograft.lexicon.concepts import Concepts
from ontograft.llm.address import Address
from ontograft.model.ontology import Ontology
from ontograft.model.results import Concept

if TYPE_CHECKING:
    from ontograft.encoders.onnx import Encoder
    from ontograft.lexicon.dictionary import Dictionary
    from ontograft.llm.client import Client
    from ontograft.nn.bert import Bert

DEFAULT_BERT = "google-bert/bert-base-uncased"


@dataclass
class Services:
    """`models`, `notes` and `kept_concepts` are saved with the project. `llm_address` and `scheduler` never are.

    A loaded project's `models` say which encoders it needs. `ontology` is the given tree, and `states` holds what
    the earlier stages have learnt.
    """

    seed: int = 0
    encoder_name: str | None = None
    models: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    llm_address: Address | None = None
    kept_concepts: dict[str, Concept] = field(default_factory=dict)
    ontology: Ontology | None = None
    states: dict[str, State] = field(default_factory=dict)
    scheduler: str | None = None

    def note(self, text: str) -> None:
        """Tell the user something about this run, once."""
        if text not in self.notes:
            self.notes.append(text)
            log.warning("%s", text)

    def connect(self) -> None:
        """Stop now if the scheduler is out of reach or has no workers, rather than after long work."""
        _ = self.executor

    def for_detection(self) -> "Services":
        """The trigger head was trained on the default encoder's states, so a run with another has that beside it."""
        if self.models.get("encoder") == DEFAULT_ENCODER:
            return self
        beside = Services(models={"language": self.language})
        beside.executor = self.executor
        return beside

    @cached_property
    def executor(self) -> Executor:
        if self.scheduler is None:
            return Threads()
        if not all(map(find_spec, ("dask", "distributed"))):
            raise InputError("--scheduler needs Dask.", "Install it with: pip install 'ontograft[dask]'")
        from ontograft._util.workers.dask import Cluster

        return Cluster(self.scheduler)

    @property
    def language(self) -> str:
        return self.models.get("language", "en")

    @cached_property
    def encoder(self) -> "Encoder":
        from ontograft.encoders.onnx import Encoder

        name, download = self._model_for("encoder", DEFAULT_ENCODER if self.language == "en" else MULTILINGUAL_ENCODER)
        encoder = Encoder(name, download, self.executor)
        self._record("encoder", name, encoder.fingerprint)
        return encoder

    @cached_property
    def bert(self) -> "Bert":
        from ontograft.nn.bert import Bert

        if self.scheduler is not None:
            log.warning("This recipe's BERT runs on this machine, and not on the scheduler's workers.")
        name, download = self._model_for("bert", DEFAULT_BERT)
        bert = Bert(name, download)
        self._record("bert", name, bert.fingerprint)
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

        self.models["llm"] = self.llm_address.public_name
        return Client(self.llm_address, self.note)

    @cached_property
    def concepts(self) -> Concepts:
        return Concepts(self.kept_concepts, self.ontology, self.llm, lambda: (self.encoder, self.dictionary), self.note)

    def check_legible(self, texts: Sequence[str]) -> None:
        """Refuse text that the encoder which represents the mentions cannot read."""
        if self.models.get("represented_by", "encoder") == "encoder":
            from ontograft.encoders.legibility import check_legible

            check_legible(self.encoder.tokenizer, texts, english_only=self.models["encoder"] == DEFAULT_ENCODER)

    def _model_for(self, role: str, default: str) -> tuple[str, bool]:
        """The name of the model for a role, and whether it may be downloaded.

        `--encoder` stands for the model that represents the mentions, which is the first to be asked for.
        """
        given = self.encoder_name if self.models.setdefault("represented_by", role) == role else None
        name = given or self.models.get(role, default)
        # A project may come from someone else, so a name found in it is not enough to start a download.
        return name, given is not None or name == default or name in PINNED_REVISIONS

    def _record(self, role: str, name: str, fingerprint: str) -> None:
        if self.models.setdefault(f"{role}_fingerprint", fingerprint) != fingerprint:
            raise InputError(
                f"The project was made with another encoder than {name!r}.",
                f"Give --encoder the one that made it: {self.models[role]}.",
            )
        self.models.setdefault(role, Path(name).resolve().name if Path(name).is_dir() else name)
        if name in PINNED_REVISIONS:
            self.models.setdefault(f"{role}_revision", PINNED_REVISIONS[name])
