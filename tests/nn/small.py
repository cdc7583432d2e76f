"""A real BERT that is small enough for tests, loaded once."""

from functools import cache

from ontograft.nn.bert import Bert

SMALL_BERT = "sentence-transformers/all-MiniLM-L6-v2"


@cache
def small_bert():
    return Bert(SMALL_BERT)
