"""What a job does around its work."""

import errno
import os
from types import SimpleNamespace

import pytest

from randfeat._errors import InputError
from randfeat._files import file_digest
from randfeat._run import job, lifecycle, store
from randfeat._run.job import unchanged


@pytest.mark.parametrize(("name", "what"), [("mine.py", "the code"), ("t.csv", "the data")])
def test_an_edit_before_or_during_the_work_is_refused_even_if_undone(tmp_path, name, what):
    file = tmp_path / name
    file.write_text("original")
    os.utime(file, (0, 0))
    planned = {str(file): file_digest(file)}
    with unchanged(planned):
        pass
    with pytest.raises(InputError, match=f"{what} has changed"), unchanged(planned):
        file.write_text("edited")
        file.write_text("original")
    file.write_text("edited")
    with pytest.raises(InputError, match=f"{what} has changed"), unchanged(planned):
        pytest.fail("the work began")


def test_a_table_drawn_by_edited_code_gets_no_key(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "start", lambda snakemake: None)
    code = tmp_path / "tables.py"
    code.write_text("original")
    params = SimpleNamespace(root=tmp_path, key={"t.md": "k"}, code={str(code): file_digest(code)})
    snakemake = SimpleNamespace(params=params, output=[tmp_path / "t.md"])
    with job.noting_keys(snakemake):
        pass
    assert store.key_of(tmp_path, "t.md") == "k"
    code.write_text("edited")
    with pytest.raises(InputError, match="the code has changed"), job.noting_keys(snakemake):
        pass
    assert not store.key_of(tmp_path, "t.md")


@pytest.mark.parametrize("number", [errno.EACCES, errno.EROFS])
def test_a_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="cannot be written"):
        patch.setattr(os, "open", refuse)
        lifecycle._lock(tmp_path / "lock")
