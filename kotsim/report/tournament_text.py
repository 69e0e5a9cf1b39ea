"""A tournament's tables and verdicts, as the terminal and the page both give them."""

from kotsim.analysis.tournament import TournamentResults
from kotsim.report.page import Table, Topic
from kotsim.study.messages import listed
from kotsim.wording import counted, percent

_INVASION = {"resists": "no", "invaded": "yes", "undecided": "undecided"}


def tournament_headlines(results: TournamentResults) -> list[Topic]:
    size = results.tables.row(0, named=True)
    title = f"Standings, {size['players']} players, {counted(size['games'], 'game')}"
    return [
        Topic(title, standings_verdicts(results), table=standings_table(results)),
        Topic(matchups_title(size["players"]), invasion_verdicts(results), table=matchups_table(results)),
    ]


def standings_table(results: TournamentResults) -> Table:
    rows = [
        [row["strategy"], str(row["rank"]), percent(row, "win_rate"), f"{row['games']:,}", _INVASION[row["invasion"]]]
        for row in results.standings.to_dicts()
    ]
    return Table(["Strategy", "Rank", "Win rate (95% interval)", "Games", "Can be invaded"], rows)


def standings_verdicts(results: TournamentResults) -> list[str]:
    players = results.players
    rate = f"The rate is for each seat held, and a fair share is {1 / players:.1%}."
    if players > 2:
        rate += f" Tables are shared with copies, so the most is {2 / players:.1%}."
    close = results.gaps.filter(verdict="undecided")
    if close.is_empty():
        return [rate, "Every strategy can be told from every other."]
    if close.height == results.gaps.height:
        return [rate, "No two strategies can be told apart. More --games may separate them."]
    groups = close.group_by("strategy", maintain_order=True).agg("other").rows()
    return [rate, *(f"These games cannot tell {name} from {listed(others, 'or')}." for name, others in groups)]


def matchups_title(players: int) -> str:
    return "Head to head" if players == 2 else f"One against {players - 1} of another"


def matchups_table(results: TournamentResults) -> Table:
    is_duel = results.players == 2
    order = results.standings["strategy"].to_list()
    rows = [
        [row["strategy"], row["opponent"], percent(row, "win_rate"), f"{row['games']:,}", row["verdict"]]
        for row in results.matchups.to_dicts()
        if not is_duel or order.index(row["strategy"]) < order.index(row["opponent"])
    ]
    return Table(["Strategy", "Against", "Win rate (95% interval)", "Games", "It does"], rows)


def invasion_verdicts(results: TournamentResults) -> list[str]:
    resisting, undecided = (
        results.standings.filter(invasion=state)["strategy"].to_list() for state in ("resists", "undecided")
    )
    verdicts = [f"No other can invade {name}: each does worse than {name} at its table." for name in resisting]
    if undecided:
        verdicts.append(f"Whether another can invade {listed(undecided, 'or')} is undecided.")
    return verdicts or ["Every strategy can be invaded: some other does better at its table."]
