import shutil

import numpy as np
import pytest

import ontograft
from ontograft import InputError
from ontograft.encoders.hub import DEFAULT_ENCODER, model_file
from ontograft.encoders.onnx import Encoder
from tests.marked import mention, record

# For each language, three types: the expected name, and sentences.
EXAMPLES = {
    "de": {
        "Überschwemmung": [
            "Die [Überschwemmung] zerstörte mehrere Keller in der Altstadt.",
            "Nach dem Regen kam es zu einer [Überschwemmung] im Tal.",
            "Schwere [Überschwemmungen] trafen die Dörfer am Fluss.",
            "Das [Hochwasser] erreichte am Abend die Brücke.",
        ],
        "Verhaften": [
            "Die Polizei [verhaftete] zwei Männer am Bahnhof.",
            "Beamte [verhafteten] den Fahrer noch in der Nacht.",
            "Man will den Verdächtigen morgen [verhaften].",
            "Der Dieb wurde auf dem Markt [festgenommen].",
        ],
        "Wahl": [
            "Die [Wahl] des Stadtrats findet im Herbst statt.",
            "Bei der [Wahl] gewann die Opposition viele Sitze.",
            "Die nächsten [Wahlen] wurden auf den Sommer verschoben.",
            "An der [Abstimmung] nahmen nur wenige Bürger teil.",
        ],
    },
    "fr": {
        "Grève": [
            "La [grève] des cheminots a paralysé toute la région.",
            "Les infirmières ont lancé une [grève] illimitée.",
            "Plusieurs [grèves] sont annoncées dans les usines.",
            "Une nouvelle [grève] touche les écoles depuis lundi.",
        ],
        "Incendie": [
            "Un [incendie] a détruit la boulangerie du village.",
            "Les pompiers ont maîtrisé l'[incendie] vers minuit.",
            "Deux [incendies] ont ravagé la forêt cet été.",
            "Le [feu] a gagné le toit de la grange.",
        ],
        "Élection": [
            "L'[élection] du maire aura lieu dimanche prochain.",
            "Les [élections] régionales ont attiré peu de monde.",
            "Il a perdu l'[élection] de quelques voix.",
            "Le [scrutin] a été reporté au printemps.",
        ],
    },
    "zh": {
        "裁员": [
            "公司宣布[裁员]三百人。",
            "这家工厂下个月将[裁员]。",
            "银行因亏损而大规模[裁员]。",
            "老板[解雇]了十名工人。",
        ],
        "地震": [
            "昨晚山区发生了[地震]。",
            "[地震]造成多间房屋倒塌。",
            "沿海城市遭遇强烈[地震]。",
            "今天早上又有一次[余震]。",
        ],
        "结婚": [
            "他们去年春天[结婚]了。",
            "两位老师打算下周[结婚]。",
            "她和同学[结婚]已经十年。",
            "[婚礼]在村里的礼堂举行。",
        ],
    },
}


def pile(language):
    return [
        record(s) | {"id": f"{name}{n}"}
        for name, sentences in EXAMPLES[language].items()
        for n, s in enumerate(sentences)
    ]


@pytest.mark.parametrize("language", EXAMPLES)
def test_clusters_and_names_keep_their_language(language, tmp_path):
    project = ontograft.expand(pile(language), language=language, out=tmp_path / "p")
    expected = [mention["id"][:-1] for mention in pile(language)]
    answers = ontograft.load(tmp_path / "p").assign(pile(language))
    assert [answer.type and project.ontology[answer.type].name for answer in answers] == expected


@pytest.mark.parametrize("language", EXAMPLES)
def test_the_english_encoder_refuses_other_languages(project, language):
    with pytest.raises(InputError, match="--language"):
        ontograft.expand(pile(language))
    with pytest.raises(InputError, match="--language"):
        project.assign(pile(language))


def test_technical_english_is_not_refused(shared, services):
    lines = (shared / "cancer-genetics" / "pool.jsonl").read_text("utf-8").splitlines()
    for first in range(0, 1500, 15):
        assert services.check_legible([line.split('"text": ')[1] for line in lines[first : first + 15]]) is None


def test_raw_text_is_english_only():
    with pytest.raises(InputError, match="English only"):
        ontograft.detect([{"text": "Der Fluss trat über die Ufer."}], language="de")


def test_a_converted_model_agrees_with_its_published_onnx_form(tmp_path):
    for name in ("model.safetensors", "config.json", "tokenizer.json"):
        shutil.copy(model_file("sentence-transformers/all-MiniLM-L6-v2", name), tmp_path / name)
    mentions = [mention("The river [flooded] the lane."), mention("Police [arrested] two men at the station.")]
    converted, published = (Encoder(name) for name in (str(tmp_path), DEFAULT_ENCODER))
    assert np.all((converted.triggers(mentions) * published.triggers(mentions)).sum(axis=1) > 0.97)


@pytest.mark.parametrize(("options", "remedy"), [({}, "--language"), ({"language": "zh"}, "--encoder")])
def test_the_papers_english_bert_refuses_them_too(options, remedy):
    with pytest.raises(InputError, match=remedy):
        ontograft.expand(pile("zh"), method="halton", **options)


def test_records_of_another_language_need_no_trigger():
    things = ["der Leiter", "dem Gerüst", "dem Dach", "der Treppe", "dem Podest", "der Rampe"]
    falls = [{"text": f"Ein Arbeiter stürzte von {thing}.", "type": "Sturz"} for thing in things]
    liquids = ["heißem Öl", "Dampf", "kochendem Wasser", "Säure", "heißem Fett", "Lauge"]
    burns = [{"text": f"Eine Köchin verbrannte sich mit {liquid}.", "type": "Verbrennung"} for liquid in liquids]
    project = ontograft.expand([*falls, *burns, {"text": "Ein Maler fiel vom Balkon.", "type": None}], language="de")
    unseen = [{"text": "Der Dachdecker ist aus großer Höhe gefallen."}, {"text": "Heiße Suppe verbrühte ihre Hand."}]
    assert [answer.type for answer in project.assign(unseen)] == ["Sturz", "Verbrennung"]


def test_english_from_a_template_is_not_taken_for_another_language(services):
    texts = [f"Guards in Town {number} apprehended a man." for number in range(10)]
    assert services.check_legible(texts) is None
