"""Loads a pretrained model and its tokenizer: from this machine if it is here, from safetensors, running no code."""

from pathlib import Path
from typing import Any

import transformers
from transformers.utils import logging

from ontograft._util.progress import log
from ontograft.errors import InputError
from ontograft.model.revisions import TORCH_MODEL_REVISIONS
from ontograft.nn.device import seeded


def load(kind: str, name: str, download: bool = True, revision: str | None = None) -> tuple[Any, Any]:
    """`kind` names one of the library's `AutoModel` classes."""
    revision = revision or TORCH_MODEL_REVISIONS.get(name)
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        try:
            return _load(kind, name, revision, local=True)
        except OSError:
            if not download or Path(name).is_dir():
                raise
            log.info("Downloading %s. Later runs need no network.", name)
            return _load(kind, name, revision, local=False)
    except (OSError, ValueError) as error:
        if download:
            cause = f"The model {name!r} could not be loaded: {str(error).strip().splitlines()[0]}"
        else:
            cause = f"The project names the model {name!r}, which is not on this machine."
        remedy = "Name a model on the Hugging Face hub that has safetensors weights, or a folder that holds one."
        raise InputError(cause, remedy) from error


def _load(kind: str, name: str, revision: str | None, local: bool) -> tuple[Any, Any]:
    options = {"local_files_only": local, "trust_remote_code": False, "revision": revision or "main"}
    # A part that the file lacks, such as the pooler, is drawn at random.
    with seeded(0):
        model = getattr(transformers, kind).from_pretrained(name, use_safetensors=True, dtype="float32", **options)
    return model.eval().requires_grad_(False), transformers.AutoTokenizer.from_pretrained(name, **options)
