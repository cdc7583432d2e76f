from copy import copy

import numpy as np
import pytest

from ontograft import OntograftError
from ontograft.arrays import unit
from ontograft.lexicon import index, wordnet


def test_a_first_run_encodes_no_gloss_and_gets_the_vectors_of_its_encoder(services, encoded, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_HOME", str(tmp_path))
    listed, shipped = index.of(services.encoder)
    assert (encoded, shipped.shape) == ([], (len(listed.senses), 384))

    # The vector of a verb without relations is its gloss's, less the mean of all glosses, which a sample estimates.
    unrelated = [number for number, synset in enumerate(wordnet.synsets("verb")) if not synset.pointers]
    mean = services.encoder.embed([sense.gloss for sense in listed.senses[::300]]).mean(axis=0)
    expected = unit(services.encoder.embed([listed.senses[number].gloss for number in unrelated]) - mean)
    assert len(unrelated) > 10
    assert (expected * shipped[unrelated]).sum(axis=1).min() > 0.98


def test_another_encoder_gets_vectors_of_its_own(services, encoded, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOGRAFT_HOME", str(tmp_path))
    verbs = [synset for synset in wordnet.synsets("verb") if synset.field == 43]
    # Weather verbs link to nouns by derivation, so every kind of relation is there.
    linked = {key for synset in verbs for _, key, _, _ in synset.pointers}
    sample = verbs + [synset for synset in wordnet.synsets("noun") if synset.key in linked][:5]
    monkeypatch.setattr(index, "event_synsets", lambda: sample)
    (encoder := copy(services.encoder)).fingerprint = "another"
    listed, vectors = index.of(encoder)
    assert len(encoded) == len(listed.senses) == len(sample)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.01)


def test_missing_wordnet_files_are_explained(monkeypatch):
    monkeypatch.setattr(wordnet, "DATA_PACKAGE", "not_installed")
    with pytest.raises(OntograftError, match="Install ontograft again"):
        wordnet.irregular_forms("verb")
