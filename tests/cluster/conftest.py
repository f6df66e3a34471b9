import pytest


@pytest.fixture
def place(cluster, tmp_path):
    return {"data": tmp_path / "data", **cluster}
