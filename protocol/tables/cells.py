"""What spreadsheets do to a cell's text, on the way in and on the way out."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from barpoint.protocol.ids.id_line import tidy

_DECIMAL = re.compile(r"[-+]?\d+[.,]\d+%?")
# Dice such as 3,1 and a problem's number such as 1.2 are none.
_SURE_DECIMAL = re.compile(rf"(?![1-9]\d?[.,][1-9]\Z){_DECIMAL.pattern}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY_OR_MONTH = rf"(\d\d?|{'|'.join(_MONTHS)})"
_DATE = re.compile(
    rf"\d{{4}}-(\d\d)-(\d\d)(?: 00:00:00)?|(\d\d?)[/.](\d\d?)[/.]\d{{4}}"
    rf"|(?=.*[a-z]){_DAY_OR_MONTH}(?:-|\. ){_DAY_OR_MONTH}"
)
_FORMULA = re.compile(r"(?![-+]\d*[.,\d]*(?:[eE][-+]?\d+)?%?\Z|-+:?\Z)\s*[-+=@]")


class Dialect(NamedTuple):
    delimiter: str = ","
    decimal: str = "."

    @classmethod
    def of(cls, delimiter: str, cells: Iterable[str]) -> "Dialect":
        """The table's own numbers show its decimal sign. Without any, semicolons mean that it is the comma."""
        pattern = _SURE_DECIMAL if delimiter in ",;" else _DECIMAL
        signs = Counter("," if "," in cell else "." for cell in cells if pattern.fullmatch(cell))
        return cls(delimiter, signs.most_common(1)[0][0] if signs else "," if delimiter == ";" else ".")

    def written(self, number: float) -> str:
        """Without an exponent, which a spreadsheet would keep showing."""
        text = repr(number)
        return (np.format_float_positional(number) if "e" in text else text).replace(".", self.decimal)


USUAL_DIALECT = Dialect()


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return tidy(cell).strip()
    if isinstance(cell, tuple | list):
        return "-".join(map(str, cell))
    # pandas has several marks for a missing value.
    return "" if cell is None or str(cell) in ("nan", "<NA>", "NaT") else str(cell)


def pair_in_date(text: str) -> tuple[int, int] | None:
    """The two numbers, the higher first, of a play or a roll such as 8/5 that a spreadsheet took for a date."""
    if not (found := _DATE.fullmatch(text.lower())):
        return None
    first, second = (_MONTHS.index(part) + 1 if part in _MONTHS else int(part) for part in filter(None, found.groups()))
    return max(first, second), min(first, second)


def as_plain_text(text: str) -> str:
    """With a leading `'` if a spreadsheet would run it as a formula. Numbers and dashes stay as they are."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_plain_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text
