"""What a cosine means in one encoder's space."""

from msgspec import Struct


class Similarities(Struct, frozen=True):
    """Thresholds on the cosine of two vectors. A project saves its own.

    The defaults are those of triggers under the default encoder. A representer with another space declares its own.
    """

    # Two copies of one mention.
    duplicate: float = 0.995
    # One word can stand for another in a name.
    synonymous: float = 0.9
    # Two sets of mentions with one key belong in one group.
    same_group: float = 0.8
    # Two types are hard to tell apart.
    twins: float = 0.75
    # A cluster is a type that the curator has settled, or a mention is an example of a decision.
    same_type: float = 0.7
    # A group belongs to a cluster with this centroid.
    same_cluster: float = 0.65
    # A group fits its type, or a cluster is too near to a type to be proposed.
    fits: float = 0.62
    # A decision on one mention may apply to the other.
    related: float = 0.55
    # Merging two types is worth a question.
    maybe_same: float = 0.5
    # A mention is as likely as not of a type that is known by its name alone.
    near_name: float = 0.4
    # Two halves of a type, or two words, have little in common.
    unrelated: float = 0.3
