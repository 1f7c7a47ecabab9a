import json

import numpy as np
import pytest

import evogauge as eg
from evogauge.difficulty.labels import read_labels
from evogauge.difficulty.model_file import shipped_model
from tests import naive
from tests.shared_data import EXAMPLE, table


def test_the_shipped_model_is_what_the_recipe_makes_and_meets_its_target(shared, unpacked):
    result = eg.train_difficulty(shared / "difficulty/labels.tsv", unpacked("difficulty/searches"))
    pythia = np.mean(
        [abs(float(r["pythia"]) - float(r["difficulty"])) for r in table(shared / "difficulty/labels.tsv")]
    )
    assert result.model.training["mae"] <= min(0.09, pythia)
    assert 0.85 <= result.model.training["coverage"] <= 0.95
    assert eg.predict_difficulty(EXAMPLE, model=result.model).difficulty == pytest.approx(
        eg.predict_difficulty(EXAMPLE).difficulty, abs=1e-3
    )


def test_training_on_own_labels_learns_them(cli, write, tmp_path):
    random = np.random.default_rng(0)
    lines = ["My labels", "ID;Difficulty"]
    for index in range(30):
        rows = naive.random_sequences(random, 12, int(8 * 1.2**index), "dna")
        eg.write_alignment(eg.as_alignment(rows), tmp_path / "genes" / f"gene_{index}.fasta")
        lines.append(
            f"gene_{index};{eg.predict_difficulty(rows).features['parsimony_rf']:.3f}".replace(".", ",")
        )
    outcome = cli(
        "difficulty",
        "train",
        write("\r\n".join(lines)),
        tmp_path / "genes",
        "--out",
        tmp_path / "out",
        "--json",
    )
    assert outcome.records[0]["mae"] < 0.03
    (record,) = cli(
        "difficulty", "predict", EXAMPLE, "--model", tmp_path / "out/model.json", "--json"
    ).records
    assert record["difficulty"] == pytest.approx(record["features"]["parsimony_rf"], abs=0.05)


@pytest.mark.parametrize(
    "text",
    ["a\t0.5\n10_2\t0.25", "x,Difficulty,id\n,0.5,a\n,,\n1,0.25,10_2", "id  difficulty\n a  .5\n10_2 25%"],
)
def test_label_tables(write, text):
    assert [(x.id, x.study, x.difficulty) for x in read_labels(write(text))] == [
        ("a", "a", 0.5),
        ("10_2", "10", 0.25),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,difficulty\nexample,1.5", "line 2.*between 0 and 1"),
        ("id,difficulty\nexample,hard", "'hard' is not a number"),
        ("id,difficulty\nexampel,0.5", "nearest match is 'example'"),
        ("id,difficulty\nexample,0.5", "needs 20 labels"),
        ("a,b,c\n1,2,3", "No header"),
    ],
)
def test_bad_labels(write, text, message):
    with pytest.raises(eg.InputError, match=message):
        eg.train_difficulty(write(text), EXAMPLE.parent)


def test_model_files(tmp_path, write):
    eg.write_model(shipped_model(), tmp_path / "model.json")
    assert eg.read_model(tmp_path / "model.json") == shipped_model()
    stored = json.loads((tmp_path / "model.json").read_text())
    for change, message in [
        ({"format": 99}, "newer"),
        ({"ranges": []}, "damaged"),
        ({"curves": 1}, "damaged"),
    ]:
        with pytest.raises(eg.InputError, match=message):
            eg.read_model(write(json.dumps(stored | change)))
