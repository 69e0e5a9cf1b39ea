"""What a whole study is refused for, or warned of, although each of its keys is sound."""

from kotsim.messages import Where, listed, shown
from kotsim.study.cards import chain_warnings
from kotsim.study.game import Rules
from kotsim.study.model import Study
from kotsim.study.rules import START_KEYS, check_solvable


def check_duel(study: Study, who: str, where: Where) -> None:
    """Refuse a study that is not a duel without cards, by rules that can be solved."""
    if study.players != (2,):
        raise where.refuse(f"{who} is only for two players, not {listed(study.players, 'and')}. Give --players 2.")
    if any(card.copies for card in study.cards):
        raise where.refuse(f"{who} is only for games without cards. Give --set deck=none, and add no cards.")
    check_solvable(study.rules, where)


def check_perfect_seats(study: Study, where: Where) -> None:
    for played in (study, *study.inner_studies()):
        for strategy in played.strategies:
            if strategy.kind.needs_solver:
                check_duel(played, shown(strategy.name), where)


def study_warnings(study: Study) -> list[str]:
    """Return what a user should hear before a study is played."""
    chains = dict.fromkeys(text for each in study.sides() for text in chain_warnings(each.cards, each.rules))
    return [*chains, *training_warnings(study)]


def training_warnings(study: Study) -> list[str]:
    """Say which strategies play rules that their networks were not trained for."""
    tables = [
        (strategy, each.rules) for each in (*study.sides(), *study.inner_studies()) for strategy in each.strategies
    ]
    warnings = [
        f"{strategy.name} was trained with other values of {listed(keys, 'and')}, and may play these rules less "
        "well. `kotsim train` retrains it."
        for strategy, rules in tables
        if strategy.network and (keys := _unlike(rules, strategy.network.rules))
    ]
    warnings += [
        f"{strategy.name} was trained without evolutions, and may play them less well. `kotsim train` teaches it them."
        for strategy, rules in tables
        if strategy.network and rules.evolutions and "evolving" not in strategy.network.inputs
    ]
    return list(dict.fromkeys(warnings))


def _unlike(rules: Rules, other: Rules) -> list[str]:
    """What monsters start with is only another position to the network, and it judges evolutions by their effects."""
    return [key for key, value in rules if value != getattr(other, key) and key not in (*START_KEYS, "evolutions")]
