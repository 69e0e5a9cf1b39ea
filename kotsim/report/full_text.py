"""The terminal's summary of a run, with the card values if its study asks for them."""

from kotsim.analysis.full import FullResults
from kotsim.analysis.results import Results
from kotsim.report.agreement import agreement_sentences
from kotsim.report.cards_text import cards_headlines
from kotsim.report.page import Topic
from kotsim.report.terminal import run_headlines


def full_headlines(results: Results) -> list[Topic]:
    """Only the first card study's tables are printed, and then how the others compare."""
    if not isinstance(results, FullResults):
        return run_headlines(results)
    values = cards_headlines(results.values())
    values[0].paragraphs.insert(0, f"These are measured at tables of {results.played_by[0]}.")
    if len(results.played_by) > 1:
        values[0].paragraphs.extend(["", f"Across {', '.join(results.played_by)}:", *agreement_sentences(results)])
    return [*run_headlines(results.plain()), *values]
