"""Telling a file's format from its content."""

import re
from typing import NamedTuple

from evogauge.core.errors import InputError, UnknownFormatError
from evogauge.core.wording import quoted
from evogauge.formats.text import decode

FASTA, PHYLIP, NEXUS, CLUSTAL, STOCKHOLM = "fasta", "phylip", "nexus", "clustal", "stockholm"
NEWICK, RAXML_PARTITION = "newick", "raxml-partition"

_SIGNATURES = re.compile(
    rb"""[ \t]*(?:
        (>)
      | (\#nexus|begin\s+\w+\s*;)
      | (\#\s*stockholm)
      | (clustal[ \t]*(?:[wxo2]\b|format|$|.*alignment)|(?:muscle|probcons|msaprobs|kalign)\b.*alignment)
      | (\d+[ \t]+\d+(?:[ \t]+[a-z]{1,3})*[ \t]*$)
      | ((?:\[[^\]]*\]\s*)*\()
      | ([^\s,=\#][^\n=]{0,2000},[^\n,=]+=[ \t]*\d+[-\d \t,\\/.;]*(?:\#.*)?$)
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_FORMATS = (FASTA, NEXUS, STOCKHOLM, CLUSTAL, PHYLIP, NEWICK, RAXML_PARTITION)
_LINE = re.compile(rb"^[ \t]*\S", re.MULTILINE)
_RESIDUES = re.compile(
    rb"""[ \t]*(?:
        [A-Za-z?*.-]*[A-Za-z][A-Za-z?*.-]{19,}
      | [01?-]*[01][0-9?-]{9,}
      | [ACGTUNacgtun-]*[ACGTacgt]-*
    )\s*""",
    re.VERBOSE,
)
_MOST_TITLE_LINES = 30


class Sniffed(NamedTuple):
    """The format, and where its first line is: below a title, if the file has one."""

    format: str
    offset: int
    line: int
    has_title: bool


def sniff(head: bytes) -> Sniffed:
    titles: list[tuple[int, bytes]] = []
    for line in _LINE.finditer(head):
        offset = line.start()
        number = head.count(b"\n", 0, offset) + 1
        if signature := _SIGNATURES.match(head, offset):
            _refuse_lost_sequence(titles)
            return Sniffed(_FORMATS[(signature.lastindex or 0) - 1], offset, number, bool(titles))
        titles.append((number, head[offset : offset + 200].partition(b"\n")[0]))
        if len(titles) > _MOST_TITLE_LINES:
            break
    if b"\0" in head or decode(head[:200]).count("\ufffd") > 20:
        raise UnknownFormatError("The file is binary. Give plain text, saved as UTF-8.")
    if not titles:
        raise UnknownFormatError("The file is empty. Check the step that wrote it.")
    raise UnknownFormatError(
        f"The file starts with {quoted(decode(titles[0][1]).strip())}, and is in no format that evogauge "
        "reads. Give FASTA, PHYLIP, NEXUS, Clustal, Stockholm, Newick or a partition file.",
        titles[0][0],
    )


def _refuse_lost_sequence(titles: list[tuple[int, bytes]]) -> None:
    for number, text in titles:
        if _RESIDUES.fullmatch(text):
            raise InputError(
                "A sequence stands above the first header. Give it a header line, or remove it.", number
            )
