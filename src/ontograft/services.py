"""What the stages of one run share. Each service is started when a stage first asks for it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ontograft.encoders.hub import DEFAULT_ENCODER, PINNED_REVISIONS
from ontograft.errors import InputError
from ontograft.progress import log

if TYPE_CHECKING:
    from ontograft.concepts.dictionary import Dictionary
    from ontograft.encoders.onnx import Encoder


@dataclass
class Services:
    """`models` and `notes` are saved with the project. A loaded project's `models` say which encoder it needs."""

    seed: int = 0
    encoder_name: str | None = None
    models: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        """Tell the user something about this run, once."""
        if text not in self.notes:
            self.notes.append(text)
            log.warning("%s", text)

    @cached_property
    def encoder(self) -> "Encoder":
        from ontograft.encoders.onnx import Encoder

        name = self.encoder_name or self.models.get("encoder", DEFAULT_ENCODER)
        # A project may come from someone else, so a name found in it is not enough to start a download.
        encoder = Encoder(name, download=self.encoder_name is not None or name in PINNED_REVISIONS)
        if self.models.setdefault("encoder_fingerprint", encoder.fingerprint) != encoder.fingerprint:
            raise InputError(
                f"The project was made with another encoder than {name!r}.",
                f"Give --encoder the one that made it: {self.models['encoder']}.",
            )
        self.models.setdefault("encoder", Path(name).resolve().name if Path(name).is_dir() else name)
        if name in PINNED_REVISIONS:
            self.models.setdefault("encoder_revision", PINNED_REVISIONS[name])
        return encoder

    @cached_property
    def dictionary(self) -> "Dictionary":
        from ontograft.concepts.dictionary import Dictionary

        return Dictionary(self.encoder)
