"""The names of the tree's types, in the space of the mentions' vectors."""

from ontograft.arrays import Floats
from ontograft.model.ontology import name_words
from ontograft.stages.data import Known
from ontograft.stages.services import Services


def name_vectors(known: Known, services: Services, opening: bool) -> Floats:
    """Pretrained BERT's reading of each name, as in the papers. In any other space a name is read as a trigger."""
    if "bert" not in services.manifest or known.examples.vectors.shape[1] != services.bert.width:
        return known.described
    from ontograft.stages._bert import phrase_vectors

    names = [" ".join(name_words(type_.name)) if type_.parent else "event" for type_ in known.ontology.values()]
    return phrase_vectors(names, services, opening)
