"""A deck goes to a spreadsheet and comes back the same."""

import csv
import io

import pytest
from command_line import kotsim

from kotsim.study.load import load_study, read_layers
from kotsim.study.load import study_of as study_of_layers
from kotsim.study.syntax import written


def exported(*sets):
    return kotsim(["list", "cards", "--csv", *(f"--set={each}" for each in sets)]).stdout_bytes


def rows_of(content, delimiter=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=delimiter))


@pytest.fixture
def study_of(write):
    return lambda content: load_study(None, sets=[f"deck={write(content, 'my cards.CSV')}"])


def test_a_sheet_kept_by_hand(study_of):
    (card,) = study_of('Name;Cost;Kind;Effects\n"Big\nSnack";2,00;Discard;{ do = "heal" }\nTotal;2\n').cards
    assert (card.id, card.name, card.cost, len(card.effects)) == ("big_snack", "Big Snack", 2, 1)


def test_the_deck_comes_back_and_a_stored_run_can_read_it(study_of):
    study = study_of(exported())
    assert study.cards == load_study(None).cards == study_of_layers(read_layers(study, {})).cards


@pytest.mark.parametrize(
    ("delimiter", "encoding", "name"),
    [
        (";", "cp1252", "Tête brûlée"),
        (";", "cp1251", "Дополнительная голова"),
        (";", "cp1250", "Dodatkowa głowa"),
        (",", "cp932", "もうひとつの頭"),
        ("\t", "utf-16", "Größe"),
    ],
)
def test_as_saved_in_other_countries(study_of, delimiter, encoding, name):
    edit = f"cards.tank.name={name}"
    header, *rows = rows_of(exported(edit))
    rows = [["note", row[0].title(), *row[1:4], row[4].upper(), row[5].upper(), *row[6:]] for row in reversed(rows)]
    out = io.StringIO()
    header = ["Notes", *(f" {each.upper()} " for each in header)]
    csv.writer(out, delimiter=delimiter).writerows([["My deck, by cost"], [], header, [""] * 9, *rows, ["the end"]])
    assert study_of(out.getvalue().encode(encoding)).cards == load_study(None, sets=[edit]).cards


@pytest.mark.parametrize("text", ["=1+1", "+2 energy", "-1", "@A1", "'=1", "'tis", "a;=1", "a;'=1", 'a;"=1', "[x]"])
def test_no_cell_is_a_formula(study_of, text):
    edits = [f"cards.tank={written({'name': text, 'text': text, 'aliases': [text, text]})}"]
    content = exported(*edits)
    cells = [cell for delimiter in ",;" for row in rows_of(content, delimiter) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert study_of(content).cards == load_study(None, sets=edits).cards


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a;2,5;keep;[]", "row 3, column cost: must be a whole number"),
        ("a;;keep;[]", "row 3, column cost: this cell is empty"),
        ("a;2;keep;{ do = \u201cheal\u201d }", "curly quotes"),
        ('a;2;keep;{ do = "heel" }', "row 3, column effects.0.do: unknown value"),
        ("a;2;keep;[]\n\nA;3;keep;[]", 'row 5, column name: "a" is in row 3'),
        ('a;2;keep;[];"open\nb;2;keep;[]', "row 3: a cell's quotes"),
    ],
)
def test_a_fault_names_its_cell(study_of, refusal, rows, message):
    assert message in refusal(study_of, f"Title\nname;cost;kind;effects\n{rows}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,worth,kind,effects\na,1,keep,[]", 'row 1: the header has no column "cost"'),
        ("id,cost,kind,effects,copis\na,1,keep,[],2", 'could be the cards\' "copies"'),
        ("id,cost,kind,effects,Cost\na,1,keep,[],2", 'could both be "cost"'),
        ("\n", "no list of cards"),
        (b"PK\x03\x04", "as .xlsx or CSV"),
    ],
)
def test_a_fault_of_the_whole_sheet(study_of, refusal, content, message):
    assert message in refusal(study_of, content)


NAMES = {
    "cp1252": ["Señor Año", "Café", "It\u2019s big", "Coração", "Blåbär", "Crème", "Über Øl", "Più città", "5 €"],
    "cp1251": ["Танк"],
    "cp1250": ["Další hlava", "Erős fej"],
    "cp1253": ["Επιπλέον κεφάλι"],
    "cp932": ["戦車"],
    "cp949": ["여분의 머리"],
    "gbk": ["额外的头"],
    "utf-8": ["é", "戦車", "Танк", "🐉"],
    "utf-16-le": ["é"],
    "utf-32": ["é"],
}


@pytest.mark.parametrize(("encoding", "name"), [(encoding, name) for encoding in NAMES for name in NAMES[encoding]])
def test_one_name_is_enough_to_tell_the_encoding(study_of, encoding, name):
    rows = "".join(f"card_{number},Card {number},2,keep,[]\r\n" for number in range(60))
    assert study_of(f"id,name,cost,kind,effects\r\n{rows}own,{name},4,keep,[]".encode(encoding)).cards[-1].name == name
