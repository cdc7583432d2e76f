"""What formats 1 and 2 left to the code of their day, written out so that their projects keep their answers."""

import sqlite3
from typing import Any

import msgspec

from ontograft.model.recipe import Run
from ontograft.model.state import Facts
from ontograft.store import database, format_2_log, tables, word_index

_SETTINGS = {
    ("represent", "senses"): {"frequency_weight": 0.6, "context_weight": 12.0, "noun_penalty": 10.0},
    ("sort", "density"): {"kernel_width": 0.1, "nearness_weight": 0.7, "nearness_softness": 0.15},
    ("cluster", "consensus"): {"nearest_share": 0.4},
    ("cluster", "contrastive"): {"whiten": False},
    ("cluster", "ss-vq-vae"): {"layout": "marked"},
}
_STEPS = {
    "classify": {"method": "none"},
    "rare": {"method": "distinct", "settings": {"enough": 24, "growth": 1.5, "minor_share": 0.1, "per_root": 0.1}},
    "feedback": {
        "method": "nearest",
        "settings": {"key_bonus": 0.15, "exception_penalty": 0.045, "most_outnumbered": 10.0},
    },
}
# The other thresholds change no answer of a saved project.
_SIMILARITIES = {"duplicate": 0.995, "related": 0.55}
_WINDOWS = {"encoder": 128, "bert": 240}
# Any other model's tokenizer is entered in the manifest when it is next loaded.
_TOKENIZERS = {
    "Xenova/all-MiniLM-L6-v2": "da0e79933b9ed517",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "2c3387be76557bd4",
}
_DICTIONARY = {"name": "WordNet", "fingerprint": "3.0", "version": 2}


def upgrade(db: sqlite3.Connection) -> None:
    """To today's format, within the caller's transaction. The mentions stay as they are."""
    saved, log = facts(db), format_2_log.entries(db)
    for statement in database.FORMAT_3:
        db.execute(statement)
    word_index.rebuild(db)
    tables.save_hashes(db)
    tables.put_fact(db, "facts", saved)
    tables.rewrite(db, "log", log)


def facts(db: sqlite3.Connection) -> Facts:
    saved = tables.fact(db, "facts", dict)
    return msgspec.convert(saved | {"run": upgraded_run(saved.get("run"))}, Facts)


def upgraded_run(old: Any) -> Run:
    try:
        models, steps = old["models"], old["recipe"]["steps"]
        for stage, step in steps.items():
            step["settings"] = _SETTINGS.get((stage, step["method"]), {}) | step.get("settings", {})
        steps.update(_STEPS)
        added = {
            "language": models.get("language", "en"),
            "reader": models.get("represented_by", "bert" if "bert" in models else "encoder"),
            "similarities": _SIMILARITIES,
            "manifest": _manifest(models),
            "llm": models.get("llm"),
            "participant_window": 6,
            "tree_guides_detection": False,
        }
    except (KeyError, TypeError, AttributeError):
        raise database.DamageError("it does not say how it was made") from None
    return msgspec.convert(old | added, Run)


def _manifest(models: dict[str, str]) -> dict[str, object]:
    manifest: dict[str, object] = {
        role: {
            "name": models[role],
            "fingerprint": fingerprint,
            "revision": models.get(f"{role}_revision"),
            "tokenizer": _TOKENIZERS.get(models[role]) if role == "encoder" else None,
            "window": window,
            "version": 1,
        }
        for role, window in _WINDOWS.items()
        if (fingerprint := models.get(f"{role}_fingerprint"))
    }
    return manifest | {"dictionary": _DICTIONARY} if "encoder" in manifest else manifest
