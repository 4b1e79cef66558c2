import errno
import os
from functools import partial

import pytest
from support import posix_only

from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.saving import Output, begins_with, check_all, write_all

IS_REPORT = begins_with(rb"report\n")


@pytest.mark.parametrize(("old", "force"), [(None, False), ("", False), ("report\nold", False), ("a match", True)])
def test_what_may_be_replaced(tmp_path, old, force):
    path = tmp_path / "out"
    if old is not None:
        Output(path).write(old)
    Output(path, IS_REPORT, force).check().write("report\nné\n")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == ("report\nné\n".encode(), [path])


def test_another_file_is_kept_even_if_it_appears_after_the_check(tmp_path):
    output = Output(tmp_path / "out", IS_REPORT).check()
    output.path.write_text("a match")
    with pytest.raises(InputError, match="--force"):
        output.write("report\n")
    assert output.path.read_text() == "a match"


def test_an_input_is_kept_under_any_name_even_with_force(tmp_path):
    (read := tmp_path / "in").write_text("report\n")
    os.link(read, tmp_path / "link")
    with pytest.raises(InputError, match="being read"):
        Output(tmp_path / "link", IS_REPORT, force=True).check([read])


@pytest.mark.parametrize(
    ("names", "reason"), [(["."], "is a folder"), (["no/such"], "cannot write in"), (["a", "A"], "two outputs")]
)
def test_a_hopeless_output_is_refused_before_the_work(tmp_path, names, reason):
    with pytest.raises(InputError, match=reason):
        check_all([Output(tmp_path / name) for name in names])


def test_a_failed_write_keeps_the_old_file_and_the_other_outputs(tmp_path):
    def filling_the_disk():
        yield b"report\nhalf"
        raise OSError(errno.ENOSPC, "No space left on device")

    first, second = Output(tmp_path / "first", IS_REPORT), Output(tmp_path / "second")
    first.write("report\nold")
    with pytest.raises(BarpointError, match="first: No space left"):
        write_all([partial(first.write, filling_the_disk()), partial(second.write, "new")])
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"first": "report\nold", "second": "new"}


@posix_only
def test_a_link_is_written_through_and_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "link").symlink_to(target := tmp_path / "target")
    Output(tmp_path / "link").write("new")
    (usual := tmp_path / "usual").touch()
    assert (target.read_text(), target.stat().st_mode) == ("new", usual.stat().st_mode)


def test_an_earlier_report_is_replaced_only_while_it_is_unchanged(tmp_path):
    Output(tmp_path / "out").write("report\nold")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    Output(moved, IS_REPORT).write("report\nnew")
    moved.write_bytes(b"report\nnew, and mine")
    (tmp_path / "copy").write_bytes(moved.read_bytes())
    for name, reason in (("moved", "has been changed"), ("copy", "may have been changed")):
        with pytest.raises(BarpointError, match=reason):
            Output(tmp_path / name, IS_REPORT).write("report\n")
        assert (tmp_path / name).read_text().endswith("mine")


def test_files_are_written_where_no_checksums_can_be_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", __file__)
    Output(tmp_path / "out").write("report\n")
    assert (tmp_path / "out").read_text() == "report\n"
