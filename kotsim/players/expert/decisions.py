"""The entries of `expert`, and its choices about Tokyo, hearts, hits and extra turns."""

from kotsim.engine.hands import count
from kotsim.engine.mechanics.modifiers import attack_targets, dice_for, heals_with_hearts, with_energy_bonus
from kotsim.engine.seats import includes, is_alive
from kotsim.engine.state import Monster, Option, Table, table_at
from kotsim.engine.terms import HEART_MOVES, NONE, POWER_UP_MOMENTS, Moment, Move
from kotsim.native.jit import compiled_entry, kernel
from kotsim.players.bot import Waiting
from kotsim.players.expert import effects, offers, positions, prediction, rolling, shopping
from kotsim.players.expert.network import log_odds
from kotsim.players.expert.positions import change_energy, copy, see_table
from kotsim.players.expert.prediction import at_turn_end, weigh_yielding
from kotsim.players.expert.state import Expert, Position, expert_at, network_at, shared_plans_at
from kotsim.players.expert.sweeps import sweep
from kotsim.vocabulary import Action, Face, exhaustive, used_at

_MOST_HEALINGS = 12
"""That it foresees paying for against one hit."""


@compiled_entry
def plan_together(waiting: Waiting) -> int:
    """Plan the turns of several games, each of which waits before its roll."""
    first = expert_at(waiting.planners[0])
    shared_plans, lanes, depth, is_watched = shared_plans_at(first.shared_plans), 0, 0, False
    for lane in range(waiting.count):
        table, plan = table_at(waiting.tables[lane]), shared_plans.plans[lane]
        me, table.lane = table.monsters[table.active], lane
        if is_alive(me) and dice_for(table, me, table.dice_penalty):
            expert = expert_at(waiting.planners[lane])
            rolling.begin_plan(table, expert, plan, shared_plans.together, lane, waiting.watchers[lane])
            lanes, depth, is_watched = lanes | 1 << lane, max(depth, plan.depth), is_watched or plan.watcher != NONE
    if lanes:
        sweep(network_at(first.network), shared_plans.together, lanes, depth, is_watched)
    return 0


@compiled_entry
def plan_alone(table: Table, expert: Expert) -> int:
    rolling.plan_alone(table, expert)
    return 0


@compiled_entry
def appraise(table: Table, expert: Expert) -> int:
    shopping.find_worths(table, expert)
    return 0


@compiled_entry
def keep(table: Table, me: Monster, expert: Expert) -> int:
    return rolling.best_keep(table, expert) if table.dice else 0


@compiled_entry
def yields(table: Table, me: Monster, expert: Expert) -> int:
    staying, leaving = weigh_yielding(table, expert, see_table(table, expert), me.seat, me.held_hit)
    return leaving > staying


@compiled_entry
def shop(table: Table, me: Monster, expert: Expert) -> int:
    return shopping.best_purchase(table, me, expert)


@compiled_entry
@exhaustive({*Moment} - {Moment.BUYING, Moment.OPPORTUNITY}, rest=[Moment.REPEATING, *POWER_UP_MOMENTS])
def use(table: Table, me: Monster, expert: Expert) -> int:
    moment = table.moment
    if moment == Moment.ROLLING or moment == Moment.CHANGING:
        return rolling.best_dice_ability(table, expert)
    if moment == Moment.PROBING or moment == Moment.AFTER_PROBE:
        return rolling.best_probe(table, me, expert)
    if moment == Moment.AFTER_CAMOUFLAGE:
        return _rethrow_for_a_heart(table)
    if moment == Moment.AIMING:
        return shopping.best_target(table, me, expert)
    if moment == Moment.HEARTS:
        return _best_use_of_heart(table, me, expert)
    if moment == Moment.IMMUNITY or moment == Moment.HEALING:
        return _best_defence(table, me, expert)
    if moment == Moment.SELLING:
        return shopping.best_sale(table, me, expert)
    if moment == Moment.EFFECT:
        return offers.best_offer(table, me, expert)
    if moment == Moment.DRAFT:
        return offers.best_of_draft(table, me, expert)
    return _takes_extra_turn(table, me, expert)


@kernel
def _rethrow_for_a_heart(table: Table) -> int:
    """It is free, and only hearts count."""
    for index in range(table.option_count * (table.rules.face_sides[Face.HEART] > 0)):
        if table.options[index].die != Face.HEART:
            return index
    return NONE


@kernel
def _give_hearts(table: Table, position: Position, me: Monster, receiver: Monster, hearts: int, fee: int) -> None:
    """R37."""
    positions.heal(table, position, receiver.seat, hearts)
    payment = min(position.energy[receiver.seat], fee)
    change_energy(position, receiver.seat, -payment)
    change_energy(position, me.seat, with_energy_bonus(me, payment))


@kernel
def _rest_of_turn(table: Table, me: Monster, expert: Expert, position: Position, hearts: int) -> int:
    positions.heal(table, position, me.seat, hearts * heals_with_hearts(me))
    change_energy(position, me.seat, with_energy_bonus(me, count(table.dice, Face.ENERGY)))
    prediction.attack_and_enter(table, expert, position, me)
    return at_turn_end(table, expert, position, me.seat)


@kernel
@exhaustive([*HEART_MOVES, *used_at("hearts")], rest=[Move.USE, Action.HEAL_OTHERS])
def _best_use_of_heart(table: Table, me: Monster, expert: Expert) -> int:
    """T6. Each use is tried with every number of hearts, and the rest heal their roller."""
    start = see_table(table, expert)
    for seat in range(table.players):
        _give_hearts(table, start, me, table.monsters[seat], table.monsters[seat].gift, table.monsters[seat].gift_fee)
    best, most = NONE, _rest_of_turn(table, me, expert, copy(expert.steps[0], start), table.hearts_left)
    for index in range(table.option_count):
        option = table.options[index]
        for hearts in range(1, table.hearts_left + 1):
            position = copy(expert.steps[0], start)
            if option.move == Move.CURE_POISON:
                positions.change_tokens(position, me.seat, -min(hearts, me.poison), 0)
            elif option.move == Move.CURE_SHRINK:
                positions.change_tokens(position, me.seat, 0, -min(hearts, me.shrink))
            elif position.health[option.seat] + hearts <= position.max_health[option.seat]:
                fee = hearts * table.effects[option.effect].fee
                _give_hearts(table, position, me, table.monsters[option.seat], hearts, fee)
            odds = _rest_of_turn(table, me, expert, position, table.hearts_left - hearts)
            if odds > most:
                best, most = index, odds
    return best


@kernel
def _after_hit(table: Table, me: Monster, expert: Expert, position: Position, hit: int) -> int:
    """A wound from an attack also gives the choice of yielding."""
    attacker = table.monsters[table.active]
    is_attack = table.smashes > 0 and not table.shop_moves and includes(attack_targets(table, attacker), me.seat)
    is_wounded = effects.lose_health(table, expert, position, me.seat, hit, table.active)
    effects.resolve(table, expert, position)
    if is_attack and is_wounded and includes(position.tokyo, me.seat):
        staying, leaving = weigh_yielding(table, expert, position, me.seat, 0)
        return max(staying, leaving)
    return log_odds(table, expert, position, me.seat)


@kernel
@exhaustive([*used_at("immunity"), *used_at("healing")], rest=[Action.PAID_HEALING])
def _weigh_defence(table: Table, me: Monster, expert: Expert, option: Option, times: int) -> int:
    position = copy(expert.steps[0], expert.start)
    change_energy(position, me.seat, -times * option.price)
    if option.action == Action.PAID_IMMUNITY:
        return _after_hit(table, me, expert, position, 0)
    for _ in range(times):
        positions.heal(table, position, me.seat, table.effects[option.effect].amount)
    return _after_hit(table, me, expert, position, me.hit)


@kernel
def _best_defence(table: Table, me: Monster, expert: Expert) -> int:
    """D4 and D5."""
    best, most = NONE, _after_hit(table, me, expert, copy(expert.steps[0], see_table(table, expert)), me.hit)
    for index in range(table.option_count):
        option = table.options[index]
        for times in range(1, 2 if table.moment == Moment.IMMUNITY else _MOST_HEALINGS + 1):
            if times * option.price > me.energy:
                break
            odds = _weigh_defence(table, me, expert, option, times)
            if odds > most:
                best, most = index, odds
    return best


@kernel
@exhaustive(used_at("turn_end"), rest=[Action.REPEAT_TURN])
def _takes_extra_turn(table: Table, me: Monster, expert: Expert) -> int:
    """R51. `see_table` counts on it."""
    position = see_table(table, expert)
    taking = log_odds(table, expert, position, me.seat)
    positions.play_next(position, positions.next_in_order(table), 0)
    return 0 if taking >= log_odds(table, expert, position, me.seat) else NONE
