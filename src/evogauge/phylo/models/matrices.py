"""The named rate matrices: the part of a model string before the first plus sign."""

import json
import os
import re
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

from evogauge.core.errors import InputError
from evogauge.core.wording import nearest_hint, quoted
from evogauge.data.alphabet import DNA, MAX_STATES, MORPHOLOGICAL, PROTEIN
from evogauge.formats.paml_matrix import read_paml_matrix
from evogauge.phylo.models.model import Model

# The rate classes of AC AG AT CG CT GT; the names with equal frequencies; those with unequal ones.
# The first name of each list is RAxML-NG's.
_DNA_FAMILIES = (
    ("000000", "JC JC69", "F81"),
    ("010010", "K80 K2P", "HKY HKY85"),
    ("010020", "TN93ef TNe TrNef TNef TN93e", "TN93 TN TrN"),
    ("012210", "K81 K3P TPM1", "K81uf K81u K3Pu TPM1uf TPM1u"),
    ("010212", "TPM2", "TPM2uf TPM2u"),
    ("012012", "TPM3", "TPM3uf TPM3u"),
    ("012230", "TIM1 TIMe TIMef TIM1e TIM1ef", "TIM1uf TIM"),
    ("010232", "TIM2 TIM2e TIM2ef", "TIM2uf"),
    ("012032", "TIM3 TIM3e TIM3ef", "TIM3uf"),
    ("012314", "TVMef TVMe", "TVM"),
    ("012345", "SYM", "GTR DNA"),
)
# Equal frequencies to RAxML-NG, and unequal to IQ-TREE.
TWO_MEANINGS = ("TIM2", "TIM3")
_PROTEIN_ALIASES = {
    "JONES": "JTT",
    "JTT-DCMUT": "JTTDCMUT",
    "MTREV24": "MTREV",
    "CPREV10": "CPREV",
    "AA": "LG",
}
_RAXML_SPELLINGS = {"JTTDCMut": "JTT-DCMut"}
_MORPHOLOGICAL = re.compile(r"(?:MULTI(\d{1,3})?_)?(MK|GTR|GTRX|ORDERED)")
_BINARY = {"BIN": "MULTI2_GTR", "GTR2": "MULTI2_GTR", "JC2": "MULTI2_MK", "MORPH": "MK", "MULTI": "GTRX"}
_ESTIMATED = frozenset({"rates", "frequencies"})


@cache
def _amino_acid_matrices() -> dict[str, tuple[str, list[float]]]:
    stored = json.loads(Path(__file__).with_name("amino_acid_matrices.json").read_bytes())
    return {name.upper(): (_RAXML_SPELLINGS.get(name, name), numbers) for name, numbers in stored.items()}


def _equal(states: int) -> tuple[float, ...]:
    return (1 / states,) * states if states else ()


def _symmetric(name: str, data_type: str, states: int, classes: list[int], free: frozenset[str]) -> Model:
    rates = (1.0,) * (max(classes, default=0) + 1)
    if states and len(rates) == 1:
        free -= {"rates"}
    own = "frequencies" not in free
    return Model(
        name, data_type, states, tuple(classes), rates, _equal(states), own_frequencies=own, free=free
    )


def _empirical(name: str, numbers: list[float]) -> Model:
    rates = tuple(numbers[j * (j - 1) // 2 + i] for i, j in combinations(range(20), 2))
    total = sum(numbers[190:])
    if abs(total - 1) > 0.01 or not any(rates):
        raise InputError(
            f"The frequencies of {name} sum to {total:g}, or its rates are all 0. Correct the matrix."
        )
    return Model(name, PROTEIN, 20, tuple(range(190)), rates, tuple(f / total for f in numbers[190:]), True)


def _morphological(kind: str, states: int) -> Model:
    if states == 1 or states > MAX_STATES:
        raise InputError(f"A model has 2 to {MAX_STATES} states, not {states}.")
    pairs = list(combinations(range(states), 2))
    name = f"MULTI{states or ''}_{kind}"
    if kind == "GTR":
        return _symmetric(name, MORPHOLOGICAL, states, list(range(len(pairs))), _ESTIMATED)
    model = _symmetric(name, MORPHOLOGICAL, states, [0] * len(pairs), frozenset())
    if kind == "ORDERED":
        return replace(
            model, classes=tuple(int(j > i + 1) for i, j in pairs), rates=(1.0, 0.0), fixed_matrix=True
        )
    return model


def named_matrix(name: str, data_type: str | None, states: int) -> Model:
    """`data_type` and `states` are those of the data, where there is any. They settle what GTR means."""
    key = name.upper()
    key = _BINARY.get(key, _PROTEIN_ALIASES.get(key, key))
    if (found := _MORPHOLOGICAL.fullmatch(key)) and (key != "GTR" or data_type == MORPHOLOGICAL):
        return _morphological(found[2].removesuffix("X"), int(found[1] or states))
    if key in ("GTR20", "PROTGTR") or (key == "GTR" and data_type == PROTEIN):
        return replace(
            named_matrix("LG", None, 0),
            name="PROTGTR",
            fixed_matrix=False,
            own_frequencies=False,
            free=_ESTIMATED,
        )
    for classes, equal, unequal in _DNA_FAMILIES:
        for names, free in ((equal, _ESTIMATED - {"frequencies"}), (unequal, _ESTIMATED)):
            if key in names.upper().split():
                return _symmetric(names.split()[0], DNA, 4, list(map(int, classes)), free)
    if key == "POISSON":
        return _symmetric("Poisson", PROTEIN, 20, [0] * 190, frozenset())
    if key in _amino_acid_matrices():
        return _empirical(*_amino_acid_matrices()[key])
    if os.path.isfile(name):  # noqa: PTH113  (Path raises on names that are too long)
        return _empirical(name, read_paml_matrix(name))
    known = [n for _, *lists in _DNA_FAMILIES for names in lists for n in names.split()]
    known += [*(spelling for spelling, _ in _amino_acid_matrices().values()), "Poisson", "MK", "ORDERED"]
    raise InputError(
        f"The model {quoted(name)} is unknown.{nearest_hint(name, known)} For another amino-acid matrix, "
        "give the path of a file in PAML's layout."
    )
