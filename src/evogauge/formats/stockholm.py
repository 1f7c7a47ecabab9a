"""Stockholm: one alignment in one or more blocks, ended by `//`. Annotation lines are skipped."""

from evogauge.core.errors import InputError
from evogauge.data.draft import Draft
from evogauge.formats.clustal import join_blocks
from evogauge.formats.text import numbered_lines


def read_stockholm(text: str, first_line: int) -> Draft:
    lines = numbered_lines(text, first_line)
    rows: list[tuple[int, str, str]] = []
    for number, line in lines:
        name, *words = line.split()
        if name == "//":
            if number != lines[-1][0]:
                raise InputError("More follows the first alignment. Give each a file of its own.", number)
            return join_blocks(rows)
        if not name.startswith("#"):
            rows.append((number, name, "".join(words)))
    raise InputError("The closing '//' is missing. Check whether the file was cut short.", lines[-1][0])
