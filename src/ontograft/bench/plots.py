"""t-SNE plots of the test mentions' vectors, coloured by gold type."""

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ontograft._util.files import whole
from ontograft._util.progress import log
from ontograft.arrays import Floats

PERPLEXITIES = (10, 30, 50)
# More types than colours, or more points, would make the plot no clearer.
MOST_TYPES, MOST_POINTS = 20, 1500


def draw(title: str, vectors: Floats, labels: Sequence[str], path: Path) -> None:
    """Write a panel for each perplexity, unless the file exists."""
    if find_spec("matplotlib") is None:
        log.warning("No plot of %s: that needs matplotlib. Install the extra: pip install 'ontograft[train]'", title)
        return
    types = [type_ for type_, _ in Counter(labels).most_common(MOST_TYPES)]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(labels, types)))[:MOST_POINTS]
    if len(rows) < 3:
        log.warning("No plot of %s: there are too few test mentions.", title)
        return
    if not path.exists():
        _write(title, vectors[rows], np.array(labels)[rows].tolist(), types, path)
    log.info("The t-SNE plot of %s is %s", title, path)


def _write(title: str, vectors: Floats, labels: list[str], types: list[str], path: Path) -> None:
    from matplotlib import colormaps, rc_context
    from matplotlib.figure import Figure
    from sklearn.manifold import TSNE

    # A dollar sign in a type's name is no formula.
    with rc_context({"text.parse_math": False}), whole(path) as draft:
        figure = Figure(figsize=(16, 5), layout="constrained")
        figure.suptitle(title)
        for axes, wanted in zip(figure.subplots(1, len(PERPLEXITIES)), PERPLEXITIES, strict=True):
            perplexity = min(wanted, len(vectors) - 1)
            points = TSNE(perplexity=perplexity, random_state=0).fit_transform(vectors)
            dots = [
                axes.scatter(*points[np.array(labels) == type_].T, s=8, color=colormaps["tab20"](number))
                for number, type_ in enumerate(types)
            ]
            axes.set(title=f"Perplexity {perplexity}", xticks=[], yticks=[])
        figure.legend(dots, types, loc="outside right center", markerscale=2, frameon=False)
        figure.savefig(draft, format="png", dpi=110)
