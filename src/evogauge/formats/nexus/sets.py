"""CHARSET, CHARPARTITION and MrBayes's PARTITION, in whichever block they stand."""

import re
from dataclasses import dataclass, field, replace

from evogauge.core.errors import InputError
from evogauge.core.wording import quoted
from evogauge.data.partition import Partition
from evogauge.formats.nexus.commands import Block, comma_groups
from evogauge.formats.raxml_partition import data_type_of_model
from evogauge.formats.site_ranges import fold, parse_ranges
from evogauge.formats.statements import QUOTED, Statement, unquote

_DEFINITION = re.compile(rf"\s*(\*?)\s*({QUOTED}|[^\s=(]+)\s*(\([^)]*\))?\s*=(.*)", re.DOTALL)
# Commas inside a model's braces, as in GTR{1,2,1,1,2}, and inside quotes do not end a part.
_PART = re.compile(rf"(?:{QUOTED}|\{{[^}}]*\}}|[^,])+")
_LABELLED = re.compile(rf"\s*({QUOTED}|[^:]+?)\s*:(.*)", re.DOTALL)


@dataclass
class Sets:
    """`faults` are the commands that could not be read. They matter only where the sets are used."""

    charsets: list[Partition] = field(default_factory=list)
    schemes: dict[str, list[Partition]] = field(default_factory=dict)
    chosen: str | None = None
    excludes_sites: bool = False
    faults: list[InputError] = field(default_factory=list)

    def scheme(self) -> list[Partition]:
        """The partitioning that the file selects, or else its first."""
        return self.schemes.get(self.chosen or "") or next(iter(self.schemes.values()), [])


def read_sets(blocks: list[Block]) -> Sets:
    sets = Sets()
    named: dict[str, tuple[range, ...]] = {}
    labels = _site_labels(blocks)
    for block in blocks:
        for command, statement in block.commands:
            try:
                if command == "charset":
                    _, name, text = _definition(statement)
                    sets.charsets.append(Partition(name, parse_ranges(text, statement.line, named, labels)))
                    named[fold(name)] = sets.charsets[-1].ranges
                elif command in ("charpartition", "partition"):
                    starred, name, text = _definition(statement)
                    if command == "partition":
                        text = text.partition(":")[2]
                    sets.schemes[fold(name)] = _scheme(text, statement.line, named, labels)
                    sets.chosen = fold(name) if starred else sets.chosen
                elif command == "eliminate" or (
                    command == "exset" and re.search(r"\*.*=\s*\S", statement.text)
                ):
                    sets.excludes_sites = True
            except InputError as fault:
                sets.faults.append(fault)
        sets.chosen = fold(block.settings("set").get("partition", "")) or sets.chosen
    return sets


def _definition(statement: Statement) -> tuple[bool, str, str]:
    parts = _DEFINITION.match(statement.text)
    if not parts or "vector" in (parts[3] or "").lower():
        raise InputError(
            f"{quoted(statement.text.strip())} is not a set of sites. Write it as 'name = 1-300'.",
            statement.line,
        )
    return bool(parts[1]), unquote(parts[2]), parts[4]


def _scheme(
    text: str, line: int, named: dict[str, tuple[range, ...]], labels: dict[str, int]
) -> list[Partition]:
    """NEXUS writes `name: sites`, IQ-TREE `model: charset`, and MrBayes only the sites."""
    parts = []
    for index, part in enumerate(filter(str.strip, _PART.findall(text))):
        labelled = _LABELLED.match(part)
        label, sites = (unquote(labelled[1]), labelled[2].strip()) if labelled else ("", part.strip())
        sites = re.sub(r"\{[\d.]+\}$", "", sites)  # IQ-TREE's rate of the partition
        is_charset = fold(unquote(sites)) in named
        partition = Partition(label or f"part{index + 1}", parse_ranges(sites, line, named, labels))
        if is_charset and (data_type_of_model(label) or "+" in label or not label):
            partition = replace(
                partition, name=unquote(sites), model=label or None, data_type=data_type_of_model(label)
            )
        parts.append(partition)
    return parts


def _site_labels(blocks: list[Block]) -> dict[str, int]:
    labels: dict[str, int] = {}
    for block in blocks:
        for command, statement in block.commands:
            if command not in ("charlabels", "charstatelabels"):
                continue
            groups = comma_groups(statement.text)
            if command == "charlabels" and len(groups) == 1:
                labels |= {fold(unquote(word)): site for site, word in enumerate(groups[0])}
                continue
            for number, label in (group[:2] for group in groups if len(group) > 1):
                if number.isdecimal() and int(number[:18]) > 0:
                    labels[fold(unquote(label))] = int(number[:18]) - 1
    return labels
