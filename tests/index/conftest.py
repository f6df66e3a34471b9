import pytest

from tests.index.shelf import empty_shelf
from tests.support.cluster import BOTH


@pytest.fixture(scope="module", params=BOTH)
def engine_kind(request):
    return request.param


@pytest.fixture
def shelf(request, engine_kind):
    with empty_shelf(request, engine_kind) as empty:
        yield empty
