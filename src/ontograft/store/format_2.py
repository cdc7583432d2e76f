"""What formats 1 and 2 left to the code of their day, written out so that their projects keep their answers."""

from typing import Any

import msgspec

from ontograft.model.recipe import Run

_SETTINGS = {
    ("represent", "senses"): {"frequency_weight": 0.6, "context_weight": 12.0, "noun_penalty": 10.0},
    ("sort", "density"): {"kernel_width": 0.1, "nearness_weight": 0.7, "nearness_softness": 0.15},
    ("cluster", "consensus"): {"nearest_share": 0.4},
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


def upgraded_run(old: dict[str, Any]) -> Run:
    models, steps = old.get("models", {}), old["recipe"]["steps"]
    for stage, step in steps.items():
        step["settings"] = _SETTINGS.get((stage, step["method"]), {}) | step.get("settings", {})
    steps.update(_STEPS)
    manifest = {
        role: {"name": models[role], "fingerprint": fingerprint, "revision": models.get(f"{role}_revision")}
        for role in ("encoder", "bert")
        if (fingerprint := models.get(f"{role}_fingerprint"))
    }
    added = {
        "language": models.get("language", "en"),
        "reader": models.get("represented_by", "bert" if "bert" in models else "encoder"),
        "similarities": _SIMILARITIES,
        "manifest": manifest,
        "llm": models.get("llm"),
    }
    return msgspec.convert(old | added, Run)
