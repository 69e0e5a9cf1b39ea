"""The table of weights in docs/strategies.md. `python tests/weights_table.py` rewrites it from study/weights.py."""

import re
from pathlib import Path

from kotsim.tools.catalogue import weight_rows

PAGE = Path(__file__).parent.parent / "docs" / "strategies.md"
HEAD = "| Weight | Unit | Default | Range | Meaning |\n|---|---|---|---|---|\n"


def with_current_table(page):
    rows = "".join("| `{id}` | {unit} | {default:g} | {range} | {meaning} |\n".format(**row) for row in weight_rows())
    page, tables = re.subn(re.escape(HEAD) + r"(\|.*\n)*", lambda _: HEAD + rows, page)
    assert tables == 1
    return page


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text("utf-8")), "utf-8")
