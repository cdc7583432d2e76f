"""Hierarchies that a list implies, by its codes or by its rows' depths."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ontograft.formats import limits
from ontograft.formats.reading import Context
from ontograft.formats.trees.build import Node
from ontograft.formats.trees.paths import Placed, from_paths

CODE = re.compile(r"[A-Z]{0,4}[-_.]?\d[\dA-Za-z.]*")
_LONGEST_CODE = 60
# The share of codes, the shortest aside, that must extend another for prefixes to be no accident.
_LEAST_NESTED = 0.9


def link_by_codes(nodes: list[Node], context: Context) -> bool:
    """Put each type under the one whose id is the longest prefix of its own, unless the ids are mere serial numbers."""
    codes = list(dict.fromkeys(node.id for node in nodes))
    stems = _stems(codes)
    parents = {}
    for stem, code in stems.items():
        # 1.10 is no child of 1.1.
        cuts = (cut for cut in range(len(stem) - 1, 0, -1) if "." not in stem or stem[cut] == ".")
        if parent := next((stems[stem[:cut]] for cut in cuts if stem[:cut] in stems), None):
            parents[code] = parent
    if context.reading.ontology_format != "codes":
        if not parents or not _is_hierarchy(codes, stems, parents):
            return False
        context.note("Each type was put under the one whose code starts its own. --column parent= keeps them flat.")
    for node in nodes:
        if node.id in parents:
            node.parents[parents[node.id]] = node.where
    return True


def _stems(codes: list[str]) -> dict[str, str]:
    """Each code by what is left of it without the zeros that pad it, as in 1100 or 1.0."""
    is_padded = len(set(map(len, codes))) == 1
    stems: dict[str, str] = {}
    for code in codes:
        if len(code) <= _LONGEST_CODE:
            stem = re.sub(r"(\.0+)*[.*]?$", "", code)
            stems.setdefault(stem.rstrip("0") if is_padded and "." not in code else stem, code)
    return stems


def _is_hierarchy(codes: list[str], stems: dict[str, str], parents: dict[str, str]) -> bool:
    if all("." in code for code in parents):
        return True
    if not all(CODE.match(code) for code in parents):
        return False
    letters = codes[0].rstrip("0123456789")
    numerals = [code.removeprefix(letters) for code in codes]
    numbers = {int(numeral) for numeral in numerals if numeral.isdecimal() and len(numeral) < _LONGEST_CODE}
    density = len(numbers) / (max(numbers) - min(numbers) + 1) if len(numbers) == len(codes) else 0
    if density == 1:
        return False
    top_length = min(map(len, stems))
    longer = sum(len(stem) > top_length for stem in stems)
    is_mostly_nested = len(parents) >= _LEAST_NESTED * longer
    if _follow_their_parents(codes, parents):
        return is_mostly_nested or 2 * len(parents) >= len(codes)
    return is_mostly_nested and density < 0.5 and len(set(parents.values())) > 1


def _follow_their_parents(codes: list[str], parents: dict[str, str]) -> bool:
    """Whether the list is in the order of an outline."""
    ancestors: list[str] = []
    for code in codes:
        while ancestors and ancestors[-1] != parents.get(code):
            ancestors.pop()
        if code in parents and not ancestors:
            return False
        ancestors.append(code)
    return True


def are_level_numbers(numbers: Sequence[int]) -> bool:
    """Whether numbers can be the depths of an outline: they start at its top, and go down one level at a time."""
    return numbers[0] == min(numbers) < max(numbers) and all(b <= a + 1 for a, b in pairwise(numbers))


def link_by_depths(nodes: list[Node], depths: Sequence[int]) -> list[Node]:
    """Put each type under the last one before it that is less deep."""

    def placed() -> Iterator[Placed]:
        ancestors: list[tuple[int, str]] = []
        for node, depth in zip(nodes, depths, strict=True):
            while ancestors and ancestors[-1][0] >= depth:
                ancestors.pop()
            ancestors.append((depth, node.name))
            if len(ancestors) > limits.NESTING:
                raise limits.too_deep(node.where)
            yield tuple(name for _, name in ancestors), node

    return from_paths(placed())
