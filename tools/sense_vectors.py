"""Encode the dictionary's senses with the default encoder, and write the vectors that ship with ontograft.

    python tools/sense_vectors.py

It takes a few minutes. Processors round the int8 encoder's sums differently, so run it only when the index's VERSION
or the default encoder changes.
"""

from ontograft.lexicon import index
from ontograft.stages.services import Services

if __name__ == "__main__":
    encoder = Services().encoder
    index.save_shipped(encoder, index.encoded_senses(index.event_synsets(), encoder))
