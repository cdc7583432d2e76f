"""How large and how deep an input may be. Each limit is far above real files."""

from ontograft.errors import InputError

MEGABYTE = 1 << 20

RECORD = 64 * MEGABYTE  # one line, record or annotated document
TREE_FILE = 256 * MEGABYTE
YAML_FILE = 16 * MEGABYTE
TYPES = 1_000_000
NESTING = 200  # levels of a tree, and of the syntax that holds one
COMPRESSION = 250  # how many times an archive may grow, once it is past RECORD


def too_large(what: str, limit: int, where: str) -> InputError:
    return InputError(f"{what} is over the limit of {limit // MEGABYTE} MB.", "Split it into smaller parts.", where)


def too_deep(where: str) -> InputError:
    return InputError(f"The nesting is over the limit of {NESTING} levels.", "Flatten it.", where)


def check_growth(packed: int, unpacked: int, where: str) -> None:
    if unpacked > max(RECORD, COMPRESSION * packed):
        cause = f"The file unpacks to more than {COMPRESSION} times its size, which is over the limit."
        raise InputError(cause, "If you trust it, unpack it or save it as plain text first.", where)
