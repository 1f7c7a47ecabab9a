"""Functional categories of genes, which may overlap and hold each other."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from evogauge.core.errors import InputError
from evogauge.core.output import plain_stem
from evogauge.core.wording import counted, listed, nearest_hint
from evogauge.esl.design import Groups
from evogauge.esl.encoding import OneHot


def resolve_categories(
    members: Mapping[str, Collection[str]], onehot: OneHot, groups: Groups, notes: list[str]
) -> dict[str, list[int]]:
    """Each category's groups, with those of the categories in it. A locus stands for the groups it is in."""
    named = _groups_by_name(onehot, groups)
    inner = {
        name: [each for each in own if each in members and each not in named] for name, own in members.items()
    }
    try:
        order = list(TopologicalSorter(inner).static_order())
    except CycleError as error:
        raise InputError(
            f"The categories {listed(error.args[1][1:])} hold each other. Break the circle."
        ) from None
    found: dict[str, set[int]] = {}
    strangers: dict[str, None] = {}
    for name in order:
        found[name] = set().union(*(found[each] for each in inner[name]))
        for each in members[name]:
            genes = named.get(each) or named.get(plain_stem(each), set())
            found[name] |= genes
            if not genes and each not in members:
                strangers[each] = None
    if not any(found.values()):
        hint = nearest_hint(next(iter(strangers), ""), named)
        raise InputError(f"No gene of the categories is among the loci.{hint} Use the same names in both.")
    if strangers:
        notes.append(
            f"The categories name {counted(len(strangers), 'other gene')}: {listed(list(strangers))}."
        )
    return {name: sorted(found[name]) for name in sorted(found) if found[name]}


def _groups_by_name(onehot: OneHot, groups: Groups) -> dict[str, set[int]]:
    named: dict[str, set[int]] = {}
    for group, name in enumerate(groups.names):
        loci: Sequence[int] = onehot.places_of(groups.sites_of(group))[0].tolist()
        for each in {name, *(onehot.loci.loci[locus].name for locus in set(loci))}:
            named.setdefault(each, set()).add(group)
    return named
