"""The terminal's summary of a run, with the card values and the skill ladder if its study asks for them."""

from kotsim.analysis.full import FullResults
from kotsim.analysis.results import Results
from kotsim.report.agreement import agreement_sentences
from kotsim.report.cards_text import cards_headlines
from kotsim.report.ladder import ladder_headlines
from kotsim.report.page import Topic
from kotsim.report.run_text import run_headlines


def full_headlines(results: Results) -> list[Topic]:
    topics = _with_values(results) if isinstance(results, FullResults) else run_headlines(results)
    return topics + ladder_headlines(results)


def _with_values(results: FullResults) -> list[Topic]:
    """Only the first card study's tables are printed, and then how the others compare."""
    if not results.played_by:
        return run_headlines(results.plain())
    values = cards_headlines(results.values())
    values[0].paragraphs.insert(0, f"These are measured at tables of {results.played_by[0]}.")
    if len(results.played_by) > 1:
        values[0].paragraphs.extend(["", f"Across {', '.join(results.played_by)}:", *agreement_sentences(results)])
    return [*run_headlines(results.plain()), *values]
