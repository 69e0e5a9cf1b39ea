import pytest

from kotsim.errors import BadInput


@pytest.fixture
def write(tmp_path):
    def write(text, name="mine.toml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def refusal():
    """The message with which a call is refused."""

    def refusal(call, *args, **options):
        with pytest.raises(BadInput) as caught:
            call(*args, **options)
        return str(caught.value)

    return refusal
