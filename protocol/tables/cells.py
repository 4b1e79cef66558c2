"""What spreadsheets do to a cell's text, on the way in and on the way out."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from barpoint.protocol.ids.id_line import tidy

_DECIMAL = re.compile(r"[-+]?\d+([.,])\d+%?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ISO_DATE = re.compile(r"\d{4}-(\d\d)-(\d\d)(?: 00:00:00)?")
_DAY_AND_MONTH = re.compile(rf"(?i)(\d\d?)-({'|'.join(_MONTHS)})")
_FORMULA = re.compile(r"(?![-+]\d*[.,\d]*(?:[eE][-+]?\d+)?%?\Z)\s*[-+=@]")


class Dialect(NamedTuple):
    delimiter: str = ","
    decimal: str = "."

    @classmethod
    def of(cls, delimiter: str, cells: Iterable[str]) -> "Dialect":
        """The table's own numbers show its decimal sign. Without any, semicolons mean that it is the comma."""
        signs = Counter(number[1] for cell in cells if (number := _DECIMAL.fullmatch(cell)))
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


def pair_in_date(text: str, by_name: bool = True) -> tuple[int, int] | None:
    """The two numbers, the higher first, of a play or a roll such as 8/5 that a spreadsheet took for a date."""
    if found := _ISO_DATE.fullmatch(text):
        pair = int(found[1]), int(found[2])
    elif by_name and (found := _DAY_AND_MONTH.fullmatch(text)):
        pair = int(found[1]), _MONTHS.index(found[2].lower()) + 1
    else:
        return None
    return max(pair), min(pair)


def as_plain_text(text: str) -> str:
    """With a leading `'` if a spreadsheet would run it as a formula. Numbers and a lone dash stay as they are."""
    return f"'{text}" if _FORMULA.match(text) else text
