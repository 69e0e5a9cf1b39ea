"""`kotsim run`."""

from kotsim.cli import options
from kotsim.cli.output import print_line
from kotsim.cli.report import present
from kotsim.errors import BadInput
from kotsim.report.wording import counted
from kotsim.runner.progress import visible_progress
from kotsim.runner.run import run_study
from kotsim.store.folder import default_folder
from kotsim.study.load import load_study
from kotsim.study.model import Study


def command(
    source: options.StudySource = None,
    games: options.Games = None,
    players: options.Players = None,
    strategies: options.Strategies = None,
    seed: options.Seed = None,
    sets: options.Sets = None,
    workers: options.Workers = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    no_report: options.NoReport = False,
    as_json: options.Json = False,
) -> None:
    """Play a study's games, store them and write the report.

    Options override the study. The same command given twice reuses the stored games, and more --games extend them.

    \b
    Examples:
      kotsim run
      kotsim run all-tables --games 100000
      kotsim run --players 2 --strategies balanced,careful
      kotsim run --set rules.rolls=4 --set cards.extra_head.cost=8
      kotsim run my-study.toml --out reports/mine --json
    """
    study = load_study(source, games=games, players=players, strategies=strategies, seed=seed, sets=sets or ())
    folder = out.expanduser() if out else default_folder(study, _as_written(source))
    try:
        run = run_study(study, folder, workers=workers, overwrite=overwrite, progress=visible_progress())
    except KeyboardInterrupt as interrupt:
        again = "the same command without --overwrite" if overwrite else "the same command"
        interrupt.add_note(f"Finished games stay in {folder}, and {again} carries on from them.")
        raise
    if no_report and not as_json:
        print_line(f"{counted(run.manifest.games, 'game')} stored in {folder}")
    else:
        present(run, write=not no_report, as_json=as_json)


def _as_written(source: str | None) -> Study | None:
    """Return the study without the options, or None if it is valid only with them."""
    try:
        return load_study(source)
    except BadInput:
        return None
