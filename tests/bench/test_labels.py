import pytest
from support import START

from barpoint.bench.measures.decisions import read_decisions
from barpoint.engine.errors import InputError


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (f'"id": "{START}", "no_double": 0.1, "take": "0.2", "drop": 1', r"got `str` - at `\$.take`"),
        (f'"id": "{START}", "no_double": 0.1, "take": 1e999, "drop": 1', "out of range"),
        (f'"id": "{START}", "no_double": 0.1, "drop": 1', "needs no_double, take and drop"),
        (f'"id": "{START} 31", "no_double": 0.1', "has plays if its ID has dice"),
        (f'"id": "{START} 31", "plays": {{}}', "length >= 1"),
        ('"take": 1', "missing required field `id`"),
    ],
)
def test_a_bad_row_is_named_with_its_fault(tmp_path, fields, reason):
    (path := tmp_path / "rows.jsonl").write_text(f"\n{{{fields}}}\n")
    with pytest.raises(InputError, match=f"line 2 .*{reason}"):
        read_decisions(path)
