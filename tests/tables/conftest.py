import pytest

from calibrant.errors import InputError
from calibrant.tables.read import read_answers


@pytest.fixture
def save(tmp_path):
    def write(content, name="answers.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def refusal():
    def message(data, **options):
        with pytest.raises(InputError) as caught:
            read_answers(data, **options)
        return str(caught.value)

    return message
