"""The libraries that the plain install leaves out."""

from importlib.util import find_spec

from ontograft.errors import InputError

# For each extra: what it is needed for, and its modules.
_EXTRAS = {
    "dask": ("--scheduler", ("dask", "distributed")),
    "languages": ("Converting an encoder to ONNX, as for other languages than English,", ("onnx",)),
    "llm": ("--llm", ("openai",)),
    "parquet": ("Parquet", ("pyarrow",)),
    "train": ("This", ("torch", "transformers")),
}


def require(extra: str, where: str = "") -> None:
    purpose, modules = _EXTRAS[extra]
    if not all(map(find_spec, modules)):
        remedy = f"Install it with: pip install 'ontograft[{extra}]'"
        raise InputError(f"{purpose} needs the {extra} extra.", remedy, where)
