"""NEXUS blocks and commands, and the words and settings inside them."""

import re
from dataclasses import dataclass, field

from evogauge.core.errors import InputError
from evogauge.formats.statements import QUOTED, Statement, split_statements, unquote

_NAME = re.compile(r"[A-Za-z_]*")
_WORD = re.compile(rf"""{QUOTED}|"[^"]*"|,|[^\s,]+""")
_SETTING = re.compile(rf"""(\w+)(?:\s*=\s*("[^"]*"|{QUOTED}|\w+\s*\([^)]*\)|\S+))?""")


@dataclass
class Block:
    """`commands` pairs each command's name, in lower case, with the text after it."""

    name: str
    line: int
    commands: list[tuple[str, Statement]] = field(default_factory=list)
    ended: bool = False

    def find(self, name: str) -> Statement | None:
        return next((statement for command, statement in self.commands if command == name), None)

    def settings(self, name: str) -> dict[str, str]:
        """The `key=value` and bare `key` settings of every command called `name`."""
        return {
            key.lower(): unquote(value)
            for command, statement in self.commands
            if command == name
            for key, value in _SETTING.findall(statement.text)
        }

    def count(self, name: str) -> int | None:
        """NTAX or NCHAR."""
        value = self.settings("dimensions").get(name)
        if value is None:
            return None
        if not value.isdecimal() or not int(value[:30]):
            raise InputError(f"{name.upper()} is {value!r}, which is not a count. Correct it.", self.line)
        return int(value[:30])


def split_blocks(text: str, first_line: int) -> list[Block]:
    blocks: list[Block] = []
    body = re.sub(r"(?i)\A[ \t]*#nexus", "", text, count=1)
    for statement in split_statements(body, first_line):
        word = _NAME.match(statement.text)
        command = word.group().lower() if word else ""
        rest = statement._replace(text=statement.text[len(command) :])
        inside = bool(blocks) and not blocks[-1].ended
        # Outside a block, stray text may stand before the word BEGIN.
        begin = (
            re.search(r"(?i)\bbegin\s+(\w+)\s*$", statement.text)
            if command == "begin" or not inside
            else None
        )
        if begin:
            blocks.append(Block(begin.group(1).lower(), statement.line_at(begin.start())))
        elif inside and command in ("end", "endblock"):
            blocks[-1].ended = True
        elif inside:
            # The dimensions tell whether a matrix is whole; nothing tells that of other commands.
            if not statement.closed and command != "matrix":
                raise InputError(
                    f"The file ends inside the {command.upper()} command that starts here. Add its ';', or "
                    "check whether the file was cut short.",
                    statement.line,
                )
            blocks[-1].commands.append((command, rest))
    return blocks


def words(text: str) -> list[str]:
    """Words with their quotes still on, and commas."""
    return _WORD.findall(text)


def names_in(statement: Statement | None) -> list[str]:
    return [unquote(word) for word in words(statement.text) if word != ","] if statement else []


def comma_groups(text: str) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for word in words(text):
        if word == ",":
            groups.append([])
        else:
            groups[-1].append(word)
    return [group for group in groups if group]
