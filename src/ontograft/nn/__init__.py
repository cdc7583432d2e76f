"""The only code that imports torch: a BERT whose last block trains, the papers' networks, and their losses."""

from importlib.util import find_spec

from ontograft.errors import InputError

if missing := [name for name in ("torch", "transformers") if find_spec(name) is None]:
    raise InputError(
        f"This needs {' and '.join(missing)}, which the plain install leaves out.",
        "Install the extra: pip install 'ontograft[train]'",
    )
