"""The Python calls refuse what their commands refuse."""

import inspect
from typing import get_args

import pytest
from command_line import refusal
from typer.main import get_command

import kotsim
from kotsim import api
from kotsim.cli import app
from kotsim.study.request import Request
from kotsim.study.values import Several, Share, TableSizes, Value, Whole

pytestmark = pytest.mark.usefixtures("in_empty_folder")

CALLS = {
    "run": (api.run_study, []),
    "cards": (api.measure_cards, []),
    "combos": (api.find_combos, []),
    "crib": (api.make_crib_sheet, []),
    "rebalance": (api.rebalance_deck, []),
    "compare": (api.compare_variants, []),
    "tournament": (api.run_tournament, []),
    "tune": (api.tune_strategy, ["balanced"]),
    "train": (api.train_expert, []),
    "solve": (api.solve_duel, []),
    "odds": (api.dice_odds, ["points"]),
    "advise": (api.advise_position, []),
    "check": (api.check_run, ["folder"]),
    "gate": (api.gate_change, ["duel"]),
}
"""Each command's call, and the arguments that both need."""
COMMANDS = get_command(app).commands


def all_requests(kind=Request):
    return [each for child in kind.__subclasses__() for each in (child, *all_requests(child))]


def request_of(command):
    (request,) = (each for each in all_requests() if each.__doc__ == COMMANDS[command].callback.__doc__)
    return request


def beyond(limit):
    """Return values just outside a limit."""
    if isinstance(limit, Whole):
        return [limit.low - 1, limit.high + 1]
    if isinstance(limit, Share):
        return [limit.low - 0.0001, limit.high + 0.0001]
    if isinstance(limit, Several):
        return [["1"] * (limit.most + 1)]
    return [1, 7] if isinstance(limit, TableSizes) else []


def takes(call, name):
    parameters = inspect.signature(call).parameters
    last = [*parameters.values()][-1]
    return name in parameters or (
        last.kind == last.VAR_KEYWORD and name in get_args(last.annotation)[0].__annotations__
    )


@pytest.mark.parametrize("command", CALLS)
def test_a_value_beyond_a_limit_is_refused_by_both_in_the_same_words(command):
    (call, arguments), request, tried = CALLS[command], request_of(command), 0
    needed = {"base": "base"} if command == "gate" else {}
    for name, field in request.model_fields.items():
        for value in (value for limit in field.metadata if takes(call, name) for value in beyond(limit)):
            flag, text = request.options()[name].name, ",".join(value) if isinstance(value, list) else str(value)
            said = refusal(command, *arguments, *(f"--{key}={each}" for key, each in needed.items()), f"{flag}={text}")
            with pytest.raises(kotsim.BadInput) as raised:
                call(*arguments, **needed, **{name: value})
            assert str(raised.value).partition(", not")[0] == said.partition(", not")[0].replace(f"Error: {flag}", name)
            tried += 1
    assert tried


def test_every_number_in_a_request_carries_its_own_limit():
    for request in all_requests():
        for name, field in request.model_fields.items():
            if {int, float} & {field.annotation, *get_args(field.annotation)}:
                assert any(isinstance(each, Value) for each in field.metadata), f"{request.__name__}.{name}"
