"""What a job does around its work."""

import os

import pytest

from randfeat._errors import InputError
from randfeat._files import file_digest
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
