"""Which LLM to ask, where, and with which key."""

import os
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import urlsplit

from ontograft._util.extras import require
from ontograft.errors import InputError

OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Address:
    """`key` is empty for a server that needs none."""

    model: str
    url: str
    key: str = field(repr=False)
    concurrency: int = 8
    timeout: float = 300

    @classmethod
    def of(cls, model: str | None, url: str | None) -> "Address | None":
        """The address that `--llm` and `--llm-url` stand for, checked. Nothing is contacted."""
        if model is None:
            if url is not None:
                raise InputError("--llm-url was given without a model.", "Name the server's model with --llm.")
            return None
        require("llm")
        if not model.strip():
            raise InputError("--llm is empty.", "Give it the name of a model.")
        key = os.environ.get("ONTOGRAFT_LLM_KEY", "").strip()
        if url is None:
            # OpenAI's own key goes to OpenAI alone.
            key = key or os.environ.get("OPENAI_API_KEY", "").strip()
            if not key:
                remedy = "Set ONTOGRAFT_LLM_KEY, or give --llm-url the address of another server."
                raise InputError("Without --llm-url the model is asked at OpenAI, which needs a key.", remedy)
        if not (key.isascii() and key.isprintable()):
            raise InputError("The LLM key holds a character that no key has.", "Set ONTOGRAFT_LLM_KEY again.")
        limits = _whole("ONTOGRAFT_LLM_CONCURRENCY", cls.concurrency), _whole("ONTOGRAFT_LLM_TIMEOUT", int(cls.timeout))
        return cls(model, OPENAI if url is None else _checked(url), key, *limits)

    @property
    def public_name(self) -> str:
        """The model's name for notes and projects. Local servers often name a model by its path."""
        is_path = PurePosixPath(self.model).is_absolute() or PureWindowsPath(self.model).is_absolute()
        return PureWindowsPath(self.model).name if is_path else self.model

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def no_llm(wanted: str) -> InputError:
    remedy = "Name one with --llm MODEL, and its server with --llm-url URL."
    return InputError(f"{wanted} asks an LLM, and none was named.", remedy)


def _checked(url: str) -> str:
    # The address is never repeated in a message, since it may hold a secret.
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid or " " in url:
        raise InputError("--llm-url is not a web address.", "Give one such as http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        remedy = "Give the server's base address alone, and put the key in ONTOGRAFT_LLM_KEY."
        raise InputError("--llm-url holds a password or a query.", remedy)
    return url.rstrip("/").removesuffix("/chat/completions")


def _whole(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip() or str(default)
    if not (value.isdecimal() and len(value) <= 6 and int(value) > 0):
        raise InputError(f"{variable} is {value!r}.", "Set it to a whole number from 1 to 999999.")
    return int(value)
