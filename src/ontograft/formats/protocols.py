"""The type splits of the HALTON and ConceptE papers: the tree that is given, and where each hidden type belongs."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

ROOT = "event_type"


class Protocol(Struct, frozen=True):
    """`tree` maps a child to its parent. `unknown` gives each hidden type's ancestors, top-down without the root."""

    tree: dict[str, str]
    known: list[str]
    unknown: dict[str, list[str]]
    most_per_type: int | None = None


# For each family: its known subtypes, and its hidden ones.
_ACE = {
    "Business": ("", "Declare-Bankruptcy End-Org Merge-Org Start-Org"),
    "Conflict": ("Attack", "Demonstrate"),
    "Contact": ("Meet Phone-Write", ""),
    "Justice": (
        "Trial-Hearing",
        "Acquit Appeal Arrest-Jail Charge-Indict Convict Execute Extradite Fine Pardon Release-Parole Sentence Sue",
    ),
    "Life": ("Die Injure", "Be-Born Divorce Marry"),
    "Movement": ("Transport", ""),
    "Personnel": ("Elect End-Position", "Nominate Start-Position"),
    "Transaction": ("Transfer-Money", "Transfer-Ownership"),
}
_ERE = {
    "Business": _ACE["Business"],
    "Conflict": _ACE["Conflict"],
    "Contact": ("Broadcast Contact Correspondence Meet", ""),
    "Justice": ("", " ".join(_ACE["Justice"])),
    "Life": ("Die", "Be-Born Divorce Injure Marry"),
    "Manufacture": ("", "Artifact"),
    "Movement": ("Transport-Person", "Transport-Artifact"),
    "Personnel": ("End-Position", "Elect Nominate Start-Position"),
    "Transaction": ("Transfer-Money Transfer-Ownership", "Transaction"),
}
# For each place in the given tree: the known types directly under it, and the hidden ones.
_MAVEN = {
    "": ("", "Agree_or_refuse_to_act Bringing Earnings_and_losses Getting Giving Request Sending Supply Supporting"),
    "Action_vir": (
        "Creating Social_event",
        "Action Arranging Choosing Hold Judgment_communication Know Name_conferral Placing Removing Using",
    ),
    "Action_vir/Communication_vir": ("Statement", "Communication Expressing_publicly Reporting"),
    "Action_vir/Creating": ("", "Recording"),
    "Action_vir/Motion_vir": ("Arriving Motion Self_motion", "Departing Motion_directional Traveling"),
    "Action_vir/Motion_vir/Self_motion": ("", "Escaping"),
    "Action_vir/Violence": ("Attack Hostile_encounter Killing Military_operation", "Defending"),
    "Change_vir": (
        "Coming_to_be",
        "Becoming Cause_change_of_position_on_a_scale Cause_change_of_strength Cause_to_be_included Change "
        "Change_of_leadership Participation",
    ),
    "Change_vir/AlterBadState": ("Bodily_harm Death Destroying", "Damaging"),
    "Change_vir/Coming_to_be": ("", "Presence"),
    "Change_vir/Influence_vir": ("Causation Conquering", "Control Influence Preventing_or_letting"),
    "Scenario": ("Catastrophe Competition Process_end Process_start", ""),
}

Places = Iterator[tuple[list[str], list[str], list[str]]]


def _families(families: Mapping[str, tuple[str, str]]) -> Places:
    for family, subtypes in families.items():
        known, hidden = ([f"{family}:{name}" for name in names.split()] for names in subtypes)
        # A family with no known type is not in the tree, and its types belong under the root.
        # The papers make an exception of Justice on ERE, whose types therefore cannot be placed correctly.
        yield [family] if known or family == "Justice" else [], known, hidden


def _protocol(places: Places, most_per_type: int | None = None) -> Protocol:
    protocol = Protocol({}, [], {}, most_per_type)
    for path, known, hidden in places:
        for name in known:
            protocol.tree.update(zip([*path, name], [ROOT, *path], strict=True))
        protocol.known.extend(known)
        protocol.unknown.update(dict.fromkeys(hidden, path))
    return protocol


PROTOCOLS = {
    "ace": _protocol(_families(_ACE)),
    "ere": _protocol(_families(_ERE)),
    "maven": _protocol(
        ((place.replace("/", " ").split(), k.split(), h.split()) for place, (k, h) in _MAVEN.items()), 300
    ),
}
