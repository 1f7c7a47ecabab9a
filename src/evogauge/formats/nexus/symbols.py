"""The FORMAT command: what the symbols of a NEXUS matrix mean."""

import re

from evogauge.core.errors import InputError, LimitError
from evogauge.core.wording import quoted
from evogauge.data.alignment import FIRST_POLYMORPHISM, MAX_POLYMORPHISMS
from evogauge.data.alphabet import DNA, DNA_ALPHABET, data_type_named
from evogauge.data.partition import TO_THE_END, Partition, partition_of_sites
from evogauge.formats.nexus.commands import Block
from evogauge.formats.site_ranges import parse_ranges
from evogauge.formats.text import squeezed

# Stands for the match character, whichever that is, until the first row is known.
MATCH = "\x01"

_GROUP = re.compile(r"\([^(){}]*\)|\{[^(){}]*\}")
_EQUATE = re.compile(r"(\S)\s*=\s*(\([^)]*\)|\{[^}]*\}|\S)")
_SYMBOL_RANGE = re.compile(r"(\w)~(\w)")
_IUPAC_CODE = {mask: code for code, mask in reversed(DNA_ALPHABET.masks.items()) if mask} | {0: "N", 15: "N"}


class MatrixFormat:
    """Turns the text of a row into one character per site. `polymorphisms` is shared by a file's matrices."""

    def __init__(self, block: Block, sites: int, polymorphisms: list[str]) -> None:
        settings = block.settings("format")
        self._line = block.line
        self._polymorphisms = polymorphisms
        self._codes: dict[str, str] = {}

        def is_on(key: str) -> bool:
            return key in settings and settings[key].lower() not in ("no", "n", "false")

        if is_on("tokens"):
            raise InputError("States written as TOKENS are not supported. Use one symbol each.", block.line)
        self.interleaved = is_on("interleave") or is_on("interleaved")
        self.transposed = is_on("transpose")
        self.labelled = not is_on("nolabels") and settings.get("labels", "").lower() != "no"
        self.keep_case = is_on("respectcase")
        self.declared = self._data_types(settings.get("datatype", ""), sites)
        self._is_dna = [partition.data_type for partition in self.declared] == [DNA]
        listed = _SYMBOL_RANGE.sub(
            lambda span: "".join(map(chr, range(ord(span[1]), ord(span[2]) + 1))),
            squeezed(settings.get("symbols", "")),
        )
        self.states = "".join(symbol for symbol in self._cased(listed) if symbol not in "-?")
        if "symbols" in settings and not self.declared and not set(self.states) <= DNA_ALPHABET.masks.keys():
            self.declared = self._data_types("standard", sites)
        self._table: dict[int, str] = {}
        meanings = [(settings.get("gap"), "-"), (settings.get("missing"), "?")]
        # A dot is the customary match character; programs write it without declaring it.
        if "." not in [symbol for symbol, _ in meanings] and "." not in self.states:
            meanings.append((".", MATCH))
        meanings.append((settings.get("matchchar"), MATCH))
        for symbol, meaning in [*meanings, *_EQUATE.findall(settings.get("equate", ""))]:
            if symbol and symbol != meaning:
                code = self.encode(meaning)
                self._table |= {ord(variant): code for variant in self._variants(symbol[0])}

    def _cased(self, text: str) -> str:
        return text if self.keep_case else text.upper()

    def _variants(self, symbol: str) -> set[str]:
        return {symbol} if self.keep_case or not symbol.isascii() else {symbol.lower(), symbol.upper()}

    def _data_types(self, text: str, sites: int) -> tuple[Partition, ...]:
        try:
            if not text.lower().startswith("mixed"):
                return (Partition(text, (range(TO_THE_END),), None, data_type_named(text)),) if text else ()
            parts = re.findall(r"([A-Za-z]+)\s*:([^A-Za-z)]*)", text)
            declared = tuple(
                Partition(name, parse_ranges(spans, self._line), None, data_type_named(name))
                for name, spans in parts
            )
            if (partition_of_sites(declared, sites) < 0).any():
                raise InputError(f"{quoted(text)} does not cover all {sites:,} sites. Correct its ranges.")
        except InputError as error:
            error.line = self._line
            raise
        return declared

    def encode(self, text: str) -> str:
        text = squeezed(text)
        if not text.isascii():
            text = re.sub(r"[^\x00-\x7f]", "\x7f", text)
        if "(" in text or "{" in text:
            text = _GROUP.sub(self._group_code, text)
        return text.translate(self._table) if any(chr(key) in text for key in self._table) else text

    def _group_code(self, group: re.Match[str]) -> str:
        text = group.group()
        if text not in self._codes:
            inner = re.sub("[,/&]", "", text[1:-1]).translate(self._table)
            self._codes[text] = self._code_for(text[0], "".join(sorted({*self._cased(inner)})), text[-1])
        return self._codes[text]

    def _code_for(self, opening: str, members: str, closing: str) -> str:
        if len(members) < 2:
            return members or "?"
        if self._is_dna and set(members) <= DNA_ALPHABET.masks.keys():
            return _IUPAC_CODE[DNA_ALPHABET.mask_of(members)]
        spelling = opening + members + closing
        if spelling not in self._polymorphisms:
            if len(self._polymorphisms) == MAX_POLYMORPHISMS:
                raise LimitError(
                    f"The matrix has more different polymorphisms than the limit of {MAX_POLYMORPHISMS}. "
                    "Write the rarest as '?'.",
                    self._line,
                )
            self._polymorphisms.append(spelling)
        return chr(FIRST_POLYMORPHISM + self._polymorphisms.index(spelling))
