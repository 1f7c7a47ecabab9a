"""Model strings as RAxML-NG and IQ-TREE write them."""

import math
import re
from dataclasses import replace
from typing import Any

from evogauge.core.errors import InputError
from evogauge.core.wording import quoted
from evogauge.data.alphabet import PROTEIN
from evogauge.data.partition import Partition
from evogauge.phylo.models.codons import CODON_NAMES, codon_frequencies, codon_model
from evogauge.phylo.models.matrices import TWO_MEANINGS, named_matrix
from evogauge.phylo.models.mixtures import BUILT_IN, named_mixture
from evogauge.phylo.models.model import CODON, CONTINUOUS_GAMMA, Model, Values

_PLUS = re.compile(r"\+(?![^{]*\})")
_PIECE = re.compile(r"([^{}]+?)\s*((?:\{[^{}]*\}\s*)*)")
_RATE_CATEGORIES = re.compile(r"([GR])(\d{0,3})([MA]?)")
_MOST_CATEGORIES = 64
# Printed frequencies are rounded.
_SUM_TOLERANCE = 0.01
# In a partition file these name a data type, and leave the model open.
_TYPE_WORDS = ("DNA", "RNA", "NT", "AA", "PROT", "AUTO", "MORPH", "MULTI")


def model_of_partition(partition: Partition) -> str | None:
    return partition.model if partition.model and partition.model.upper() not in _TYPE_WORDS else None


def parse_model(text: str, data_type: str | None = None, states: int = 0) -> Model:
    """Values in braces are fixed; the others are to be estimated. See `named_matrix` for the other
    arguments.
    """
    try:
        return _parse(text.strip(), data_type, states)
    except InputError as error:
        if not error.file:
            error.cause = f"In the model {quoted(text)}: {error.cause}"
        raise


def _parse(text: str, data_type: str | None, states: int) -> Model:
    pieces = [_PIECE.fullmatch(piece.strip()) for piece in _PLUS.split(text)]
    if not all(pieces):
        raise InputError("A part is empty, or its braces do not pair. Write it as GTR+I+G4{0.8}.")
    (name, braces), *modifiers = [
        (piece[1], re.findall(r"\{(.*?)\}", piece[2], re.DOTALL)) for piece in pieces if piece
    ]
    if name.upper() == "PROTGTR" and braces and re.search(r"[A-DF-Za-df-z]", braces[0]):
        name, braces = braces[0], []  # RAxML-NG's way to name a PAML file
    if name.upper() in BUILT_IN:
        name, modifiers = "Poisson", [(name, braces), *modifiers]
    if name.upper() in CODON_NAMES:
        model, braces = codon_model(_numbers(braces[0]) if braces else ()), []
    else:
        model = named_matrix(name, data_type, states)
    mixtures = [named_mixture(word) if not groups else None for word, groups in modifiers]
    kinds = [
        "F" if mixture else word[0].upper() for (word, _), mixture in zip(modifiers, mixtures, strict=True)
    ]
    if name.upper() in TWO_MEANINGS and "F" not in kinds and not (braces and len(_numbers(braces[0])) == 4):
        raise InputError(
            f"{name} has equal frequencies in RAxML-NG and unequal ones in IQ-TREE. Add +FE or +F."
        )
    if braces:
        model = _with_rates(model, _numbers(braces[0]))
    for (word, groups), mixture in zip(modifiers, mixtures, strict=True):
        if mixture and model.data_type != PROTEIN:
            raise InputError(f"{word} has profiles of amino acids, so it needs a matrix such as LG.")
        if mixture:
            model = _given(model, mixture=mixture, frequencies=model.frequencies)
        else:
            model = _modified(model, word.upper(), [_numbers(group) for group in groups])
    if len(set(kinds)) < len(kinds) or {"G", "R"} <= set(kinds):
        raise InputError("Two parts set the same thing. Keep one.")
    return model


def _numbers(text: str) -> Values:
    try:
        numbers = tuple(map(float, re.split(r"[/,\s]+", text.strip())))
    except ValueError:
        numbers = (math.nan,)
    if not all(0 <= number < math.inf for number in numbers):
        raise InputError(f"{{{text}}} must hold numbers of 0 or more, separated by '/' or ','.")
    return numbers


def _given(model: Model, **values: Any) -> Model:
    return replace(model, **values, free=model.free - {*values}, counted=model.counted - {*values})


def _with_rates(model: Model, values: Values) -> Model:
    """RAxML-NG lists every class. IQ-TREE leaves out that of the last pair, which is 1."""
    if not model.states:
        raise InputError("Rates need the number of states. Write it as in MULTI3_GTR.")
    count, last = len(model.rates), model.classes[-1]
    if model.fixed_matrix or len(values) not in (count, count - 1) or not any(values):
        wanted = "no" if model.fixed_matrix else f"{count - 1} or {count}"
        raise InputError(f"{model.name} takes {wanted} rates, not all 0; there are {len(values)}.")
    return _given(model, rates=values if len(values) == count else (*values[:last], 1.0, *values[last:]))


def _single(groups: list[Values], what: str, low: float, high: float) -> float:
    if [len(group) for group in groups] != [1] or not low <= groups[0][0] <= high:
        raise InputError(f"The {what} must be one number from {low:g} to {high:g}.")
    return groups[0][0]


def _modified(model: Model, word: str, groups: list[Values]) -> Model:
    if word in ("F", "FU") and groups:
        return _with_frequencies(model, groups[0])
    if word in ("F1X4", "F3X4") and groups and model.data_type == CODON:
        return _with_frequencies(model, codon_frequencies(groups[0], int(word[1])))
    if word in ("FE", "FQ") and not groups:
        return _with_frequencies(model, (1 / model.states,) * model.states) if model.states else model
    if word in ("F", "FC", "FO") and not groups:
        model = _given(replace(model, own_frequencies=False), frequencies=model.frequencies)
        if word == "FO":
            return replace(model, free=model.free | {"frequencies"})
        return replace(model, counted=model.counted | {"frequencies"})
    if word in ("I", "IU") and groups:
        return _given(model, invariant=_single(groups, "share of invariant sites", 0, 0.999))
    if word in ("I", "IO") and not groups:
        return replace(model, invariant=0.2, free=model.free | {"invariant"})
    if word == "IC" and not groups:
        return replace(model, invariant=0.0, counted=model.counted | {"invariant"})
    if word in ("B", "BU"):
        return _given(model, speed=_single(groups, "partition's speed", 1e-6, 1e6)) if groups else model
    if word == "GC":
        return replace(_with_categories(model, "G", 1, False, groups), heterogeneity=CONTINUOUS_GAMMA)
    if found := _RATE_CATEGORIES.fullmatch(word):
        return _with_categories(model, found[1], int(found[2] or 4), found[3] == "A", groups)
    if word.startswith("ASC"):
        raise InputError("The correction for ascertainment bias (+ASC) is not supported. Leave it out.")
    raise InputError(
        f"+{word} is unknown, or lacks its values. Use +F, +FO, +FE, +FU{{...}}, +I, +G, +GC, +R, "
        "+C10 to +C60, or the path of a file of profiles."
    )


def _with_frequencies(model: Model, values: Values) -> Model:
    if len(values) != model.states:
        raise InputError(
            f"{model.name} needs {model.states or 'x, as in MULTIx_GTR,'} frequencies, not {len(values)}."
        )
    if abs(sum(values) - 1) > _SUM_TOLERANCE:
        raise InputError(f"The frequencies sum to {sum(values):g}. They must sum to 1.")
    return _given(replace(model, own_frequencies=False), frequencies=values)


def _with_categories(model: Model, letter: str, count: int, medians: bool, groups: list[Values]) -> Model:
    if not 1 <= count <= _MOST_CATEGORIES:
        raise InputError(f"There can be 1 to {_MOST_CATEGORIES} rate categories, not {count}.")
    if letter == "G":
        model = replace(model, heterogeneity="gamma medians" if medians else "gamma", categories=count)
        if groups:
            return _given(model, alpha=_single(groups, "gamma shape", 0.005, 1e6))
        return replace(model, free=model.free | {"alpha"})
    model = replace(model, heterogeneity="free", categories=count)
    if not groups:
        rates = tuple(3.0 ** (4 * (index + 1 - count) / max(count, 4)) for index in range(count))
        free = model.free | {"category_rates", "category_weights"}
        return replace(model, category_rates=rates, category_weights=(1 / count,) * count, free=free)
    # RAxML-NG writes {rates}{weights}, and IQ-TREE {weight, rate, weight, rate, ...}.
    rates, weights = groups[:2] if len(groups) > 1 else (groups[0][1::2], groups[0][::2])
    if {len(rates), len(weights)} != {count} or not all(weights) or not any(rates):
        raise InputError(f"+R{count} needs {count} rates and {count} weights above 0.")
    return _given(model, category_rates=rates, category_weights=weights)
