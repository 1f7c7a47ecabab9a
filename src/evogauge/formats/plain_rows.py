"""What FASTA and PHYLIP cannot hold, and the notes that say so."""

import re
from collections.abc import Iterator, Sequence

from evogauge.core.errors import InputError
from evogauge.core.wording import counted, listed
from evogauge.data.alignment import FIRST_POLYMORPHISM, Alignment

_POLYMORPHISMS_AS_MISSING = bytes(range(FIRST_POLYMORPHISM)).ljust(256, b"?")


def underscored(names: Sequence[str], format_name: str, notes: list[str]) -> list[str]:
    written = [re.sub(r"\s", "_", name) for name in names]
    changed = [name for name, new in zip(names, written, strict=True) if name != new]
    if len(set(written)) < len(written):
        raise InputError(
            f"{format_name} needs underscores for the spaces in {listed(changed)}, and two names would "
            "then be the same. Rename one, or write NEXUS."
        )
    if changed:
        notes.append(
            f"A {format_name} name ends at a space, so {counted(len(changed), 'name')} got underscores: "
            f"{listed(changed)}."
        )
    return written


def rows_without_polymorphisms(alignment: Alignment, format_name: str, notes: list[str]) -> Iterator[bytes]:
    if alignment.polymorphisms and (cells := int((alignment.residues >= FIRST_POLYMORPHISM).sum())):
        notes.append(f"{format_name} has no polymorphisms, so {counted(cells, 'cell')} became '?'.")
    if alignment.partitions or alignment.charsets or len(alignment.alphabets) > 1:
        notes.append(f"{format_name} has no partitions or data types; NEXUS keeps them.")
    for alphabet in alignment.alphabets:
        if unusual := [
            s for s in alphabet.states if s.islower() or (s == "X" and "W" not in alphabet.states)
        ]:
            raise InputError(f"{format_name} would not read back the states {listed(unusual)}. Write NEXUS.")
    rows = alignment.rows()
    return (row.translate(_POLYMORPHISMS_AS_MISSING) for row in rows) if alignment.polymorphisms else rows
