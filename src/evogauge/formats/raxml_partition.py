"""Partition files in the style of RAxML: `MODEL, name = 1-300, 301-900\\3` on each line."""

import re
from collections.abc import Iterable

from evogauge.core.errors import InputError
from evogauge.core.wording import quoted
from evogauge.data.alphabet import DNA, MORPHOLOGICAL, PROTEIN
from evogauge.data.names import check_names
from evogauge.data.partition import Partition
from evogauge.formats.site_ranges import parse_ranges, ranges_text
from evogauge.formats.text import numbered_lines

_LINE = re.compile(r"([^=]+),([^,=]+)=(.+)")
_MODELS_OF_TYPE = {
    DNA: re.compile(
        r"DNA[XF]?|RNA|NT|JC(69)?|K80|K2P|F81|HKY(85)?|TN(93)?(E|EF)?|TRN(EF)?|K81(U|UF)?|K3PU?"
        r"|TPM[123](U|UF)?|TIM[123]?(E|EF|UF)?|TVM(E|EF)?|SYM|GTR|GY(94)?"
    ),
    PROTEIN: re.compile(
        r"AA|PROT\w*|GTR20|C[1-6]0|Q\.\w+|(AUTO|POISSON|LG(4[MX])?|WAG|JTT(-?DCMUT)?|DAYHOFF|DCMUT|BLOSUM62|VT|PMB"
        r"|CPREV|RTREV|MT(REV|MAM|ART|ZOA|MET|VER|INV)|HIV[BW]|FLU|FLAVI|DEN|STMTREV)[FX]?"
    ),
    MORPHOLOGICAL: re.compile(r"BIN[XF]?|JC2|GTR2|MULTI\w*|MORPH|MKV?|ORDERED|GTRX"),
}


def data_type_of_model(model: str) -> str | None:
    """None for a name that is not known; the content of the sites then decides."""
    name = re.split(r"[+{]", model, maxsplit=1)[0].strip().upper()
    return next((kind for kind, names in _MODELS_OF_TYPE.items() if names.fullmatch(name)), None)


def read_raxml_partitions(text: str, first_line: int) -> list[Partition]:
    partitions, lines = [], []
    for number, line in numbered_lines(text, first_line):
        if content := line.partition("#")[0].strip(" \t;"):
            parts = _LINE.fullmatch(content)
            if not parts:
                raise InputError(
                    f"{quoted(content)} is not a partition. Write it as 'DNA, name = 1-300'.", number
                )
            model, name, sites = (part.strip() for part in parts.groups())
            partitions.append(Partition(name, parse_ranges(sites, number), model, data_type_of_model(model)))
            lines.append(number)
    check_names([partition.name for partition in partitions], "partition", lines)
    return partitions


def raxml_partition_text(partitions: Iterable[Partition]) -> str:
    return "".join(
        f"{part.model}, {re.sub('[,=#]', '_', part.name)} = {ranges_text(part.ranges)}\n"
        for part in partitions
    )
