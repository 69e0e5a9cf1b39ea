"""The arguments and options that several commands share. The study loader parses those that override a study."""

from pathlib import Path
from typing import Annotated

import typer

MAX_WORKERS = 1024

StudySource = Annotated[
    str | None,
    typer.Argument(metavar="STUDY", help="A shipped study's name, or a study file. Default: base.", show_default=False),
]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a stored run.", show_default=False)]

Games = Annotated[str | None, typer.Option("--games", metavar="N", help="Games for each table size, and each pairing.")]
Players = Annotated[str | None, typer.Option("--players", metavar="SIZES", help="Table sizes: 4, or 2,4, or 2-6.")]
Strategies = Annotated[
    str | None,
    typer.Option(
        "--strategies", metavar="A,B", help="Shipped names or files. `run` repeats them until the table is full."
    ),
]
Seed = Annotated[str | None, typer.Option("--seed", metavar="N", help="The same seed gives the same games.")]
Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change any study key, such as rules.rolls=4. Repeatable."),
]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", min=1, max=MAX_WORKERS, help="Processes. Default: the cores available."),
]
Cluster = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster whose scheduler is at this address."),
]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="DIR",
        help="Where to store the run. Default: reports/STUDY[-COMMAND], with a suffix if options change the study.",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the run in the folder. Only kotsim's own files are removed.")
]
NoReport = Annotated[bool, typer.Option("--no-report", help="Write only the Parquet tables and the manifest.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
