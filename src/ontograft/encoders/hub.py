"""Model files, from a folder or from the Hugging Face hub."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from ontograft._util.files import cached_until_changed
from ontograft._util.progress import log
from ontograft.errors import InputError, OntograftError
from ontograft.model.revisions import TORCH_MODEL_REVISIONS

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PINNED_REVISIONS = {
    DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    **TORCH_MODEL_REVISIONS,
}
# How the SHA-256 of each file that is used from those revisions starts.
_PINNED_FILES = {
    (DEFAULT_ENCODER, "onnx/model_quantized.onnx"): "afdb6f1a0e45b715",
    (DEFAULT_ENCODER, "tokenizer.json"): "da0e79933b9ed517",
    (MULTILINGUAL_ENCODER, "model.safetensors"): "eaa086f0ffee582a",
    (MULTILINGUAL_ENCODER, "tokenizer.json"): "2c3387be76557bd4",
}


def checked_file(model: str, *candidates: str, download: bool = True, revision: str | None = None) -> tuple[Path, str]:
    """`model_file` and a fingerprint of its content. A built-in model's file that is damaged is fetched again."""
    is_pinned = revision in (None, PINNED_REVISIONS.get(model)) and not Path(model).is_dir()
    name = next((name for name in candidates if is_pinned and (model, name) in _PINNED_FILES), None)
    path = model_file(model, *([name] if name else candidates), download=download, revision=revision)
    fingerprint = _fingerprint(path)
    if name and fingerprint != _PINNED_FILES[model, name]:
        log.warning("%s is damaged, and is fetched again.", path)
        with suppress(OntograftError):
            path = _download(model, (name,), PINNED_REVISIONS[model], again=True) or path
        if (fingerprint := _fingerprint(path)) != _PINNED_FILES[model, name]:
            remedy = (
                "Connect to the network and run the command again, or give --encoder a folder that holds the model."
            )
            raise OntograftError("This file of the encoder is damaged, and could not be fetched.", remedy, str(path))
    return path, fingerprint


def unloadable(model: str, folder: str, error: Exception) -> InputError:
    return InputError(f"The encoder {model!r} cannot be loaded ({error}).", f"Delete {folder} and fetch it again.")


def revision_of(file: Path) -> str | None:
    """The commit from which a file in the hub's cache came."""
    commit = re.search(r"/snapshots/([0-9a-f]{40})/", file.as_posix())
    return commit[1] if commit else None


def model_file(model: str, *candidates: str, download: bool = True, revision: str | None = None) -> Path:
    """The first of the candidate files that the model has. The network is used only if none is on this machine."""
    if Path(model).is_dir():
        file = next((path for name in candidates if (path := Path(model, name)).is_file()), None)
    else:
        revision = revision or PINNED_REVISIONS.get(model)
        file = _pinned(model, candidates[0], revision) or _cached(model, candidates, revision)
        file = file or (_download(model, candidates, revision) if download else None)
    if file is None:
        raise InputError(
            f"The encoder {model!r} has no {' or '.join(candidates)} on this machine.",
            "Give --encoder the name of a model on the Hugging Face hub that has these files, or a folder with them.",
        )
    return file


@cached_until_changed
def _fingerprint(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def _pinned(model: str, name: str, revision: str | None) -> Path | None:
    """Importing the hub's own look-up takes longer than loading the encoder."""
    from huggingface_hub.constants import HF_HUB_CACHE

    if model not in PINNED_REVISIONS or revision is None:
        return None
    path = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "snapshots", revision, name)
    return path if path.is_file() else None


def _cached(model: str, candidates: tuple[str, ...], revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        paths = [try_to_load_from_cache(model, name, revision=revision) for name in candidates]
    except HFValidationError:
        raise InputError(f"The encoder {model!r} is neither a folder nor a model's name.", "Check --encoder.") from None
    return next((Path(path) for path in paths if isinstance(path, str)), None)


def _download(model: str, candidates: tuple[str, ...], revision: str | None, again: bool = False) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, RemoteEntryNotFoundError

    failure: Exception | None = None
    for name in candidates:
        try:
            path = Path(hf_hub_download(model, name, revision=revision, force_download=again))
        except RemoteEntryNotFoundError:
            continue
        # The client passes on the errors of its HTTP library, of a proxy's address and of the disk as they are.
        except Exception as error:
            failure = error
            # A mirror says that it lacks a file without the hub's own error code.
            if not (isinstance(error.__cause__, HfHubHTTPError) and error.__cause__.response.status_code in (403, 404)):
                break
        else:
            log.info("Downloaded %s of %s. Later runs need no network.", name, model)
            return path
    if failure is not None:
        reason = str(failure.__cause__ or failure).partition("\n")[0].rstrip(".")
        raise OntograftError(
            f"The encoder {model!r} is not on this machine and could not be downloaded ({reason}).",
            "Check its name, the network, and any proxy in HTTPS_PROXY or ALL_PROXY. "
            "Or give --encoder a folder that holds it.",
        ) from failure
    return None
