"""Hypotheses for sparse learning, from what users have: files, mappings, data frames and trees."""

from collections.abc import Mapping, Sequence
from typing import Any

from evogauge.core.errors import InputError
from evogauge.core.wording import listed
from evogauge.data.tree import Tree
from evogauge.esl.clades import AGAINST, clade_hypothesis, find_clade, tip_rows
from evogauge.esl.fragility import require_two_classes
from evogauge.esl.hypothesis import Hypothesis, has_plain_positive, hypothesis_of
from evogauge.formats.loci import species_table_of
from evogauge.formats.sources import is_path
from evogauge.formats.species_tables import SpeciesTable, read_classes, tidy_values
from evogauge.formats.text import reading

Clade = str | Sequence[str]


def classes_hypothesis(classes: Any, species: Sequence[str], positive: object = None) -> Hypothesis:
    if is_path(classes):
        table = read_classes(classes, species)
    elif hasattr(classes, "columns"):
        table = species_table_of(classes)
    elif hasattr(classes, "items"):
        given: Mapping[Any, Any] = dict(classes.items())
        table = SpeciesTable(list(map(str, given)), {"class": tidy_values(list(given.values()))})
    elif (
        isinstance(classes, list | tuple | set) and classes and all(isinstance(name, str) for name in classes)
    ):
        table = SpeciesTable(sorted(classes), {})
    else:
        raise InputError(
            "Give the classes as a file, a mapping of species to classes, or a list of the members."
        )
    with reading(classes if is_path(classes) else None):
        return hypothesis_of(*table, species, None if positive is None else tidy_values([positive])[0])


def require_a_positive_class(hypothesis: Hypothesis, positive: object) -> None:
    require_two_classes(hypothesis)
    if positive is None and not has_plain_positive(hypothesis.outcomes[0]):
        raise InputError(
            f"Either of {listed(hypothesis.outcomes[0].classes)} could be meant. Choose one with --positive."
        )


def check_against(against: str) -> None:
    if against not in AGAINST:
        raise InputError(f"against is {against!r}. Use one of {', '.join(AGAINST)}.")


def as_hypothesis(
    species: Sequence[str],
    classes: Any,
    tree: Tree | None,
    clade: Clade | None,
    against: str,
    positive: object,
) -> Hypothesis:
    check_against(against)
    if (classes is None) == (clade is None) or (clade is not None and tree is None):
        raise InputError("Give either --classes, or --tree with --clade.")
    if clade is None or tree is None:
        if against != "rest":
            raise InputError("--against needs --tree and --clade.")
        if tree:
            tip_rows(tree, species)
        return classes_hypothesis(classes, species, positive)
    if positive is not None:
        raise InputError("--positive needs --classes.")
    return clade_hypothesis(tree, tip_rows(tree, species), find_clade(tree, clade), against)
