from zipfile import ZipFile

import pytest
from support import EXAMPLES, PROGRAM

import flamewalk


@pytest.fixture
def program():
    return flamewalk.read(PROGRAM)


@pytest.fixture
def ranks(tmp_path):
    """The four files of a training job."""
    ZipFile(EXAMPLES / "synthetic-ranks.zip").extractall(tmp_path / "job")
    return sorted((tmp_path / "job").iterdir())
