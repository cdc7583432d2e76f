"""Model files, from a folder or from the Hugging Face hub."""

from pathlib import Path

from ontograft.errors import InputError, OntograftError
from ontograft.progress import log

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PINNED_REVISIONS = {
    DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def model_file(model: str, *candidates: str, download: bool = True) -> Path:
    """The first of the candidate files that the model has. The network is used only if none is on this machine."""
    if Path(model).is_dir():
        found = next((path for name in candidates if (path := Path(model, name)).is_file()), None)
    else:
        found = _cached(model, candidates) or (_download(model, candidates) if download else None)
    if found is None:
        raise InputError(
            f"The encoder {model!r} has no {' or '.join(candidates)} on this machine.",
            "Give --encoder the name of a model on the Hugging Face hub that has these files, or a folder with them.",
        )
    return found


def _cached(model: str, candidates: tuple[str, ...]) -> Path | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        paths = [try_to_load_from_cache(model, name, revision=PINNED_REVISIONS.get(model)) for name in candidates]
    except HFValidationError:
        raise InputError(f"The encoder {model!r} is neither a folder nor a model's name.", "Check --encoder.") from None
    return next((Path(path) for path in paths if isinstance(path, str)), None)


def _download(model: str, candidates: tuple[str, ...]) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError

    failure: Exception | None = None
    for name in candidates:
        try:
            path = Path(hf_hub_download(model, name, revision=PINNED_REVISIONS.get(model)))
        except RemoteEntryNotFoundError:
            continue
        except (LocalEntryNotFoundError, HfHubHTTPError) as error:
            failure = error
            # A mirror says that it lacks a file without the hub's own error code.
            if not (isinstance(error.__cause__, HfHubHTTPError) and error.__cause__.response.status_code in (403, 404)):
                break
        else:
            log.info("Downloaded %s of %s. Later runs need no network.", name, model)
            return path
    if failure is not None:
        raise OntograftError(
            f"The encoder {model!r} is not on this machine and could not be downloaded.",
            "Check its name and connect to the network once, or give --encoder a folder that holds it.",
        ) from failure
    return None
