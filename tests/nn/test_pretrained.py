from typing import get_args, get_type_hints

import pytest

from ontograft import InputError
from ontograft.cli.options import BERTSCORE_MODEL
from ontograft.model.revisions import TORCH_MODEL_REVISIONS
from ontograft.nn import pretrained
from ontograft.stages.name import t5_template
from ontograft.stages.services import DEFAULT_BERT

T5_MODELS = [f"google-t5/{name}" for name in get_args(get_type_hints(t5_template.Method)["t5"])]


@pytest.mark.parametrize("name", [DEFAULT_BERT, BERTSCORE_MODEL, *T5_MODELS])
def test_a_recipes_model_is_asked_for_at_its_pinned_revision(monkeypatch, name):
    revisions = []

    def from_pretrained(name, revision, **options):
        revisions.append(revision)
        raise OSError("not here")

    monkeypatch.setattr("transformers.AutoModel.from_pretrained", from_pretrained)
    with pytest.raises(InputError):
        pretrained.load("AutoModel", name)
    assert revisions == [TORCH_MODEL_REVISIONS[name]] * 2
