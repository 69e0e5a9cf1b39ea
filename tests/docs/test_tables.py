import pytest
from manual_tables import DOCS, TABLES, current


@pytest.mark.parametrize("page", TABLES)
def test_a_table_that_follows_from_the_code_is_current(page):
    assert (DOCS / page).read_text("utf-8") == current(page), "run: python tests/manual_tables.py"
