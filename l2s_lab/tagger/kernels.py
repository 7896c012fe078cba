"""LaSO, roll-outs and the cost-sensitive classifiers, compiled for left-to-right tagging.

Read `l2s_lab.learning` first. These break ties in the same way and draw the same random numbers,
so they find the same weights: exactly where the arithmetic is exact, and else up to rounding.

They share one file because numba refreshes its cache only when a function's own file changes.
"""

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from l2s_lab.tagger.arrays import Beam, Corpus, Costs, Model, Rules, Runs, WeightTable
from l2s_lab.tagger.compiling import helper, kernel
from l2s_lab.tagger.history import Layout
from l2s_lab.tagger.vectors import add_row, argmax, prefetch

BEST, MEAN, EARLY, MAX_VIOLATION, PERCEPTRON, REGRESSION = range(6)  # the updates
NO_MARGINS = Rules()
# A policy is the reference, classifier 1, 2, ..., or a mixture that draws one of those.
REFERENCE, LEARNED, EACH_STEP, EACH_RUN, NO_ROLL_OUT = 0, 1, -1, -2, -3


# Scores


@helper
def remember(layout: Layout, memory: int, label: int) -> int:
    """The memory after one more label."""
    size = layout.bits * layout.recent
    mask = (1 << size) - 1
    result = memory & ~mask | (memory << layout.bits | label + 1) & mask
    if layout.counted and memory >> size + 2 * label & 3 < 2:
        result += 1 << size + 2 * label
    return result


@helper
def history_id(layout: Layout, memory: int, left: int, j: int) -> int:
    """The id of a state's j-th history feature, with `left` slots after the present one."""
    if j < layout.recent:
        top = 1 << layout.bits * (j + 1)
        return layout.first + top + (memory & top - 1)
    size, label = layout.bits * layout.recent, j - layout.recent
    uses = memory >> size + 2 * label & 3
    return layout.first + (2 << size) + 16 * label + 4 * uses + min(left, 3)


@helper
def score_input(
    corpus: Corpus, row_of: ndarray | None, weights: ndarray, token: int, out: ndarray, i: int
) -> None:
    """out[i] = each label's score from a token's input features. `out` is from `score_rows`.

    A trained model needs no `row_of`, since there an input feature's id is its row.
    """
    add_row(out, i, out, out.shape[0] - 1, weights, 0, 1.0)
    for f in range(corpus.offsets[token], corpus.offsets[token + 1]):
        value = corpus.values[f] if corpus.values.size else 1.0
        row = corpus.ids[f] if row_of is None else row_of[corpus.ids[f]]
        add_row(out, i, out, i, weights, row, value)


@helper
def fetch_ahead(corpus: Corpus, weights: ndarray, token: int) -> None:
    """Prefetch a trained model's weights for a later token: waiting for them is half the work."""
    if token + 4 < corpus.offsets.size:
        for f in range(corpus.offsets[token + 3], corpus.offsets[token + 4]):
            for k in range(0, weights.shape[1] + 4, 8):  # a cache line holds eight
                prefetch(weights, corpus.ids[f] * weights.shape[1] + k)


@helper
def score_state(
    model: Model, c: int, memory: int, left: int, inputs: ndarray, i: int, out: ndarray, o: int
) -> None:
    """out[o] = inputs[i] + classifier c's score for each label from the history features."""
    layout, row_of, weights = model.layout, model.row_of, model.stack[c]
    features = layout.recent + layout.counted
    row = row_of[history_id(layout, memory, left, 0)] if features else 0
    add_row(out, o, inputs, i, weights, row, 1.0)
    for j in range(1, features):
        add_row(out, o, out, o, weights, row_of[history_id(layout, memory, left, j)], 1.0)


# Changing the weights


@helper
def step_size(corpus: Corpus, layout: Layout, token: int) -> int:
    """How many features a step has: those of the input, then those of the history."""
    return corpus.offsets[token + 1] - corpus.offsets[token] + layout.recent + layout.counted


@helper
def step_row(
    corpus: Corpus, table: WeightTable, token: int, memory: int, left: int, j: int
) -> tuple[int, float]:
    """The row and the value of a step's j-th feature. If it has no row yet, it is given one."""
    f, end, row_of = corpus.offsets[token] + j, corpus.offsets[token + 1], table.model.row_of
    feature = corpus.ids[f] if f < end else history_id(table.model.layout, memory, left, f - end)
    if row_of[feature] == 0:
        row_of[feature] = table.used[0]
        table.used[0] += 1
    return row_of[feature], corpus.values[f] if f < end and corpus.values.size else 1.0


@helper
def add(table: WeightTable, row: int, label: int, change: float) -> None:
    table.model.stack[0, row, label] += change
    table.lag[row, label] += table.clock[0] * change


@helper
def add_normalised(table: WeightTable, row: int, label: int, value: float, amount: float) -> None:
    """Add amount · value / size², as `LinearScorer.add_normalised` does in the readable code."""
    if table.sizes.size:
        resize(table, row, label, value * value)
        value = value / table.sizes[row, label, 0] if value * value else 0.0
    add(table, row, label, amount * value)


@helper
def resize(table: WeightTable, row: int, label: int, square: float) -> None:
    """Take one more value into a feature's size, and put its weight into the new units."""
    old = table.sizes[row, label, 0]
    if not old:
        table.sizes[row, label, 0] = square
    elif square and square != old:
        table.measured[0] = True
        table.sizes[row, label, 1] += 1
        table.sizes[row, label, 0] = new = old + (square - old) / (table.sizes[row, label, 1] + 1)
        table.model.stack[0, row, label] *= old / new
        table.lag[row, label] *= old / new


# Level beam search and LaSO


@helper
def is_miss(rules: Rules, label: int, gold: int) -> bool:
    return label == rules.outside and gold != rules.outside


@helper
def prioritise(beam: Beam, t: int, v: int, gold: int, rules: Rules) -> None:
    """Write g + h for each child of the v-th node, where h is the margin of training."""
    node, priorities = beam.nodes[t, beam.visit[v]], beam.priorities
    cost, outside = rules.miss_cost, rules.outside
    add_row(priorities, v, beam.scores, v + 1, beam.ones, 0, node.g)
    if cost and node.missed:
        add_row(priorities, v, priorities, v, beam.ones, 0, cost * node.missed)
    if cost and gold != outside:
        priorities[v, outside] = node.g + beam.scores[v + 1, outside] + cost * (node.missed + 1)
    if rules.margin and beam.visit[v] == beam.good[t]:
        priorities[v, gold] -= rules.margin


@helper
def advance(model: Model, beam: Beam, t: int, left: int, size: int, gold: int, rules: Rules) -> int:
    """Expand the `size` nodes of depth t, keep the best children, and say how many those are."""
    scores, top, best, rank = beam.scores, beam.top, beam.best, beam.rank
    for v in range(size):
        score_state(model, 0, beam.nodes[t, beam.visit[v]].memory, left, scores, 0, scores, v + 1)
        prioritise(beam, t, v, gold, rules)
        best[v] = argmax(beam.priorities, v)
        top[v] = beam.priorities[v, best[v]]
    kept = min(size * model.layout.labels, rank.size)
    for j in range(kept):  # take the best child that is left; of equals, the first visited
        v, score = 0, top[0]
        for other in range(1, size):
            if top[other] > score:
                v, score = other, top[other]
        parent, child, label = beam.nodes[t, beam.visit[v]], beam.nodes[t + 1, j], best[v]
        child.g, child.parent, child.label = parent.g + scores[v + 1, label], beam.visit[v], label
        child.memory = remember(model.layout, parent.memory, label)
        child.missed = parent.missed + is_miss(rules, label, gold)
        rank[j] = v * model.layout.labels + label
        if j + 1 < kept:
            beam.priorities[v, label] = -np.inf
            best[v] = argmax(beam.priorities, v)
            top[v] = beam.priorities[v, best[v]]
    for j in range(kept):
        earlier = 0
        for other in range(kept):
            earlier += rank[other] < rank[j]
        beam.visit[earlier] = j
    return kept


@kernel
def decode(
    corpus: Corpus, model: Model, beam: Beam, out: ndarray, totals: ndarray, stop: ndarray
) -> None:
    """Beam search: `out[j]` gets the j-th best labels, and `totals[j]` each sentence's score."""
    for n in range(corpus.starts.size - 1):
        first, length = corpus.starts[n], corpus.starts[n + 1] - corpus.starts[n]
        size, beam.visit[0] = 1, 0
        for t in range(length):
            fetch_ahead(corpus, model.stack[0], first + t)
            score_input(corpus, None, model.stack[0], first + t, beam.scores, 0)
            size = advance(model, beam, t, length - t - 1, size, 0, NO_MARGINS)
        for j in range(min(size, out.shape[0])):
            place, totals[j, n] = j, beam.nodes[length, j].g
            for t in range(length, 0, -1):
                node = beam.nodes[t, place]
                out[j, first + t - 1], place = node.label, node.parent
        if stop[0]:
            return


@helper
def update(corpus: Corpus, table: WeightTable, beam: Beam, n: int, depth: int, size: int) -> None:
    """w ← w + φ(gold prefix) − mean φ of the best `size` nodes, leaving out what cancels."""
    nodes, gold, share = beam.nodes, beam.rank.size, 1 / size
    for last in range(size):
        d, place = depth, last
        while place != beam.good[d]:  # Walk back to where this node's path left the gold's.
            right, chosen = nodes[d, gold].label, nodes[d, place].label
            d, place = d - 1, nodes[d, place].parent
            token, left = corpus.starts[n] + d, corpus.starts[n + 1] - corpus.starts[n] - d - 1
            cancelled = corpus.offsets[token + 1] - corpus.offsets[token] if right == chosen else 0
            for j in range(cancelled, step_size(corpus, table.model.layout, token)):
                row, value = step_row(corpus, table, token, nodes[d, gold].memory, left, j)
                add(table, row, right, share * value)
                row, value = step_row(corpus, table, token, nodes[d, place].memory, left, j)
                add(table, row, chosen, -share * value)


@kernel
def laso(
    corpus: Corpus,
    labels: ndarray,
    order: ndarray,
    table: WeightTable,
    beam: Beam,
    rules: Rules,
    stop: ndarray,
) -> None:
    """One pass of level LaSO over the sentences in `order`."""
    model, nodes, scores, rule = table.model, beam.nodes, beam.scores, rules.update
    gold = beam.rank.size
    for i in range(order.size):
        n = order[i]
        first, length = corpus.starts[n], corpus.starts[n + 1] - corpus.starts[n]
        size, beam.visit[0] = 1, 0
        for t in range(length):
            if stop[0]:
                return
            depth, left, label = t + 1, length - t - 1, labels[first + t]
            score_input(corpus, model.row_of, model.stack[0], first + t, scores, 0)
            size = advance(model, beam, t, left, size, label, rules)
            before, after = nodes[t, gold], nodes[depth, gold]
            after.parent, after.label = gold, label
            after.memory = remember(model.layout, before.memory, label)
            if rule == MAX_VIOLATION:  # It needs the gold's score, even off the beam.
                score_state(model, 0, before.memory, left, scores, 0, scores, 0)
                after.g = before.g + scores[0, label]
            good = -1
            for j in range(size):
                if nodes[depth, j].parent == beam.good[t] and nodes[depth, j].label == label:
                    good = j
            beam.good[depth] = good
            if good == 0 or depth < length and (good > 0 or rule == MAX_VIOLATION):
                continue
            if rule == MAX_VIOLATION:
                lead = -np.inf
                for d in range(1, length + 1):
                    if beam.good[d] != 0 and nodes[d, 0].g - nodes[d, gold].g >= lead:
                        depth, lead = d, nodes[d, 0].g - nodes[d, gold].g
            update(corpus, table, beam, n, depth, size if rule == MEAN else 1)
            if rule == EARLY or t + 1 == length:
                break
            # Go on from the gold alone. All later nodes share its score, so that may as well be 0.
            size, beam.visit[0], beam.good[depth], nodes[depth, 0] = 1, 0, 0, after
        table.clock[0] += 1


# Policies, roll-outs and classifiers


@helper
def pick(edges: ndarray, draw: float) -> int:
    """The policy that a mixture chooses. `edges` are its cumulative chances."""
    policy = 0
    for i in range(edges.size):
        policy += edges[i] <= draw
    return policy


@kernel
def follow(corpus: Corpus, model: Model, picks: ndarray, scores: ndarray, out: ndarray) -> None:
    """Label every token i with the classifier `picks[i]`."""
    for n in range(corpus.starts.size - 1):
        memory = corpus.starts[0]  # 0, but as an int64: numba would compile a literal separately
        for token in range(corpus.starts[n], corpus.starts[n + 1]):
            c, left = picks[token], corpus.starts[n + 1] - token - 1
            fetch_ahead(corpus, model.stack[c], token)
            score_input(corpus, None, model.stack[c], token, scores, 0)
            score_state(model, c, memory, left, scores, 0, scores, 0)
            out[token] = label = argmax(scores, 0)
            memory = remember(model.layout, memory, label)


@helper
def act(runs: Runs, gold: ndarray, policy: int, t: int, memory: int) -> int:
    """The label that a policy gives slot t."""
    if policy == REFERENCE:
        return gold[t]
    left, i = gold.size - t - 1, (policy - 1) * gold.size + t
    score_state(runs.model, policy - 1, memory, left, runs.inputs, i, runs.scores, 0)
    return argmax(runs.scores, 0)


@helper
def label_loss(rules: Rules, label: int, gold: int) -> int:
    """Hamming loss, and the cost of a miss, which is a whole number here."""
    return (label != gold) + int(rules.miss_cost) * is_miss(rules, label, gold)


@helper
def roll_outs(runs: Runs, gold: ndarray, t: int, memory: int, rules: Rules) -> None:
    """Put in `runs.loss` each action's total `label_loss` at slot t, up to a constant.

    The roll-outs advance together. Two that reach the same memory have the same future, so one
    stops there, and all stop when one is left: usually within a few slots.
    """
    layout = runs.model.layout
    live, ended = layout.labels, 0
    for a in range(live):
        runs.live[a], runs.memory[a] = a, remember(layout, memory, a)
        runs.loss[a] = label_loss(rules, a, gold[t])
    for u in range(t + 1, gold.size):
        running, live = live, 0
        for i in range(running):
            a = runs.live[i]
            label = act(runs, gold, runs.picks[u], u, runs.memory[a])
            runs.memory[a] = after = remember(layout, runs.memory[a], label)
            runs.loss[a] += label_loss(rules, label, gold[u])
            slot = after * 0x2545F4914F6CDD1D >> 54 & 1023
            j = runs.seen[slot]
            if j < live and runs.memory[runs.live[j]] == after:
                runs.joined[a], runs.ended[ended] = runs.live[j], a
                runs.loss[a] -= runs.loss[runs.live[j]]
                ended += 1
            else:
                runs.seen[slot], runs.live[live] = live, a
                live += 1
        if live == 1:
            break
    for i in range(ended - 1, -1, -1):
        runs.loss[runs.ended[i]] += runs.loss[runs.joined[runs.ended[i]]]


@helper
def break_ties(regrets: ndarray, gold: ndarray) -> None:
    """Where all of a state's labels tie, prefer the gold, by the sentence's least other regret."""
    least = 0
    for t in range(gold.size):
        if regrets[t, gold[t]] or regrets[t, gold[t] - 1]:  # Two labels usually rule out a tie.
            continue
        tied = True
        for a in range(regrets.shape[1]):
            tied = tied and regrets[t, a] == 0
        if tied:
            for regret in regrets[: 0 if least else gold.size].flat:
                least = regret if regret and (regret < least or not least) else least
            least = least or 1
            for a in range(regrets.shape[1]):
                regrets[t, a] = least * (a != gold[t])


@helper
def regress(
    corpus: Corpus, table: WeightTable, costs: Costs, i: int, scores: ndarray, rules: Rules
) -> bool:
    """`CostRegression.update` for example i, given its scores. Say whether the weights changed."""
    state, layout = costs.states[i], table.model.layout
    size, sized = step_size(corpus, layout, state.token), table.sizes.size > 0
    for k in range(layout.labels):
        score, reach = (0.0, 0.0) if sized else (scores[0, k], size + 0.0)
        for j in range(size if sized else 0):  # A new size changes the score too.
            row, value = step_row(corpus, table, state.token, state.memory, state.left, j)
            resize(table, row, k, value * value)
            score += table.model.stack[0, row, k] * value
            reach += value * value / table.sizes[row, k, 0] if value * value else 0.0
        scores[0, k] = rules.rate * (-costs.regrets[i, k] - score) / reach if reach else 0.0
    for j in range(size):
        row, value = step_row(corpus, table, state.token, state.memory, state.left, j)
        for k in range(layout.labels if value * value else 0):
            add(table, row, k, scores[0, k] * value / (table.sizes[row, k, 0] if sized else 1.0))
    return size > 0


@helper
def perceptron(
    corpus: Corpus, table: WeightTable, costs: Costs, i: int, scores: ndarray, rules: Rules
) -> bool:
    """The same for `CostPerceptron.update`."""
    state, regrets, layout = costs.states[i], costs.regrets[i], table.model.layout
    margin = rules.measured_margin if table.measured[0] else rules.margin
    for k in range(layout.labels if margin else 0):
        scores[0, k] += margin * regrets[k]
    predicted, target, top = argmax(scores, 0), 0, -np.inf
    if not regrets[predicted]:
        return False
    for k in range(layout.labels):
        if regrets[k] == 0 and scores[0, k] > top:
            target, top = k, scores[0, k]
    for j in range(step_size(corpus, layout, state.token)):
        row, value = step_row(corpus, table, state.token, state.memory, state.left, j)
        add_normalised(table, row, target, value, float(regrets[predicted]))
        add_normalised(table, row, predicted, value, -float(regrets[predicted]))
    return True


@kernel
def classify(
    corpus: Corpus,
    order: ndarray,
    table: WeightTable,
    runs: Runs,
    costs: Costs,
    rules: Rules,
    stop: ndarray,
) -> None:
    """Learn from the examples in `order`."""
    model, scores = table.model, runs.scores
    fresh = rules.online  # Then `runs.inputs` holds their input scores, until the weights change.
    for place in range(order.size):
        if stop[0]:
            return
        if place + 6 < order.size:  # shuffled examples lie far apart: fetch ahead, in three stages
            far, near, soon = order[place + 6], order[place + 4], order[place + 2]
            prefetch(costs.states, far)
            prefetch(costs.regrets, far * model.layout.labels)
            prefetch(corpus.offsets, costs.states[near].token)
            prefetch(corpus.ids, corpus.offsets[costs.states[soon].token])
        i, state = order[place], costs.states[order[place]]
        if not fresh:
            score_input(corpus, model.row_of, model.stack[0], state.token, scores, 0)
        inputs, row = (runs.inputs, i) if fresh else (scores, 0)
        score_state(model, 0, state.memory, state.left, inputs, row, scores, 0)
        if rules.update == REGRESSION:
            fresh &= not regress(corpus, table, costs, i, scores, rules)
        else:
            fresh &= not perceptron(corpus, table, costs, i, scores, rules)
        table.clock[0] += 1


@kernel
def imitate(
    corpus: Corpus,
    labels: ndarray,
    order: ndarray,
    table: WeightTable,
    runs: Runs,
    costs: Costs,
    at: int,
    rules: Rules,
    rng: Generator,
    stop: ndarray,
) -> None:
    """Roll in on each sentence and cost every action, writing examples from `costs[at]` on.

    Online, the table is the classifier, and each sentence's examples are learned and written over.
    """
    layout, row_of, stack = runs.model
    roll_in, roll_out, edges = runs.roll_in, runs.roll_out, runs.edges
    for place in range(order.size):
        first, end = corpus.starts[order[place]], corpus.starts[order[place] + 1]
        gold, length, memory, right = labels[first:end], end - first, corpus.starts[0], True
        for c in range(stack.shape[0]):
            for t in range(length):
                score_input(corpus, row_of, stack[c], first + t, runs.inputs, c * length + t)
        for t in range(length):
            if stop[0]:
                return
            driver = pick(edges, rng.random()) if roll_in == EACH_STEP else roll_in
            policy = pick(edges, rng.random()) if roll_out == EACH_RUN else roll_out
            rolls = policy > REFERENCE or policy == EACH_STEP
            for u in range(t + 1, length if rolls else 0):
                runs.picks[u] = pick(edges, rng.random()) if policy == EACH_STEP else policy
            if rolls and not rules.whole_output:
                roll_outs(runs, gold, t, memory, rules)
            else:
                # Under whole-output loss, only the gold action can avoid a loss of 1.
                matters, ahead = right or not rules.whole_output or policy == NO_ROLL_OUT, memory
                for u in range(t + 1, length if rolls and right else 0):
                    ahead = remember(layout, ahead, gold[u - 1])
                    if act(runs, gold, runs.picks[u], u, ahead) != gold[u]:
                        matters = False
                        break
                for a in range(layout.labels):
                    runs.loss[a] = label_loss(rules, a, gold[t]) if matters else 0
            i, least = at + t, runs.loss[0]
            for a in range(layout.labels):
                least = min(least, runs.loss[a])
            for a in range(layout.labels):
                costs.regrets[i, a] = runs.loss[a] - least
            state = costs.states[i]
            state.token, state.left, state.memory = first + t, length - t - 1, memory
            label = act(runs, gold, driver, t, memory)
            memory, right = remember(layout, memory, label), right and label == gold[t]
        if roll_in != LEARNED or roll_out != LEARNED:  # Otherwise there is no teacher.
            break_ties(costs.regrets[at : at + length], gold)
        if rules.online:
            classify(corpus, runs.slots[:length], table, runs, costs, rules, stop)
        else:
            at += length
