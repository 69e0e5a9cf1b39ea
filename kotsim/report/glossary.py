"""What each column of a report's tables means."""

from dataclasses import replace

from kotsim.report.page import Page, Table, Topic

MEANINGS = {
    "Affordable": "Games in which a monster had the energy for the card while it was on offer.",
    "Against": "The strategy in all the other seats.",
    "Alone among": "The strategy in all the other seats.",
    "Bought in": "The share of games in which somebody bought the card.",
    "Bought": "Purchases of the card, over all games.",
    "Branchings": "The offers from which a game was played on both ways. The row's figures rest on them.",
    "Buyers' win rate": "How often the card's buyers won. It describes them, and is not what the card causes.",
    "Can be invaded": "Whether some other strategy, alone at a table of this one, wins more than a fair share.",
    "Card": "The card's name.",
    "Change": "How it differs from the printed game.",
    "Cost": "The card's price in this study, in energy.",
    "Difference": "The variant less the study, in turns or percentage points.",
    "Each other monster": "The mean points, by then, of a monster that does not win.",
    "Effect": "The win share gained by buying the card at its price, against passing it up in the same game.",
    "Ending": "How the game ended.",
    "Energy": "Dice that show energy at the end of a turn's rolls.",
    "Estimate": "The row's figure, with its interval.",
    "Eventual winner": "The mean points, by then, of the monster that goes on to win.",
    "Fair price": "The price, in energy, at which buying the card wins as often as passing it up.",
    "Games still going": "The games that had not ended by then.",
    "Games": "The number of games on which the row rests.",
    "Gift": "What the monster was given.",
    "Group": "The offers, strategy or table size to which the row is limited.",
    "Hearts": "Dice that show a heart at the end of a turn's rolls.",
    "It does": "How the strategy fares against a fair share, allowing for the number of matchups.",
    "Length": "The unit in which the game's length is counted.",
    "Longest": "The longest game.",
    "Mean": "The average over the games.",
    "Measure": "What the row measures.",
    "Monster": "Which monster of each game is counted.",
    "More needed": "About how many more branchings would give a verdict.",
    "On turn": "The mean turn on which the card is first bought, in the games in which it is.",
    "Played by": "The strategy at whose tables the card was measured.",
    "Points from dice": "Points that a turn's dice score.",
    "Price": "The card's price in this study, in energy.",
    "Printed": "The rule's value in the printed game.",
    "Purchases": "Cards that one monster buys in a game.",
    "Rank": "One more than the number of strategies shown to be better.",
    "Rule": "The rule's key in a study file.",
    "Rung": "The strategy of the skill ladder that holds one seat.",
    "Seat": "The place in the turn order. Seat 0 plays first.",
    "Seats": "How many seats of a table the strategy holds.",
    "Seen": "Games in which the card was on offer.",
    "Share": "The part of all that the row counts, as a percentage.",
    "Shortest": "The shortest game.",
    "Smashes": "Dice that show a smash at the end of a turn's rolls.",
    "Source": "What gave the points.",
    "Stands out": "The direction of a difference that luck is unlikely to explain.",
    "Strategy": "The bot that plays the seat.",
    "Study": "The value in the study itself, without any variant.",
    "Sweeps": "Times in a game that one monster pays for a new market.",
    "Taken": "How often the strategy, left to itself, bought the card in the turn of the offer.",
    "Together": "Whether the verdict is the same for every strategy measured.",
    "Turns begun in Tokyo": "The share of a monster's turns that it starts in Tokyo.",
    "Turns played": "Turns since the game began, counting every monster's.",
    "Used": "Times that the card's ability came into play. As a percentage, the purchases after which it did.",
    "Variant": "The figure with the variant's changes.",
    "Verdict": "Underpriced, overpriced or fair: the effect is clearly above, below or within the margin.",
    "Win rate": "Wins for each seat held. A win that two monsters share counts half for each.",
    "Win share gained": "The rise in the chance to win, in percentage points.",
    "Wins by knockout": "The share of a strategy's wins in which it was the last monster standing.",
    "Yields": "The share of its chances to leave Tokyo that a strategy takes.",
}


def meaning(column: str) -> str:
    """Return nothing for an unknown column, which should not cost anybody a report."""
    return MEANINGS.get(_term(column), "")


def with_glossary(page: Page) -> Page:
    """End the page's last section with the meanings of the columns that the page has."""
    terms = sorted({_term(column) for column in page.columns if meaning(column)})
    table = Table(["Column", "Meaning"], [[term, meaning(term)] for term in terms])
    note = "Brackets after a figure hold its 95% interval. A dash stands where there is no estimate."
    *others, last = page.sections
    last = replace(last, topics=[*last.topics, Topic("What the columns mean", [note], table=table)])
    return replace(page, sections=[*others, last])


def _term(column: str) -> str:
    return column.removesuffix(" (95% interval)")
