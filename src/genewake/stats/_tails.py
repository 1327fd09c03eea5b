"""Importance sampling of the upper tail of a permuted sum. See `PermutationTails`.

A gene is *heavy* if its label is drawn, and *light* if it enters by moments. Within a stratum the
weights are measured from the mean of the light ones, whose sum then has the mean 0.
"""

import math
from typing import NamedTuple

import numpy as np

from genewake.core.compilation import compiled
from genewake.stats.levels import Levels

RELATIVE_ERROR = 0.1
BATCH, MOST_BATCHES = 128, 128
FEWEST_HEAVY = 32
# Draws that stay far below the sum agree closely, and say nothing of the tail.
FEWEST_NEAR = 20
# In gaps from the usual sum to the observed. The margin is for the terms that set a draw back.
CAP = 1.25
# Three moments describe a light gene as long as the tilt changes its odds by less than e to this.
LIGHT_TILT = 0.7
# Sums this close, relative to their terms, are a tie. The light genes' variance is a difference,
# whose rounding alone spreads their sum by 1e-8.
TIE = 1e-6
SIZE_CLASSES = 160


class Problem(NamedTuple):
    """One row of weights against one set, reduced to the strata in which labels can move.

    The heavy genes stand stratum after stratum, from `heavy_starts`, and so do the levels of the
    labels, from `level_starts`. `light` has each stratum's number of light genes, and the sums of
    the squares and the cubes of their weights.
    """

    weights: np.ndarray
    heavy_starts: np.ndarray
    light: np.ndarray
    level_starts: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    variances: np.ndarray


@compiled
def fill_tails(
    rows: np.ndarray,
    held: np.ndarray,
    wanted: np.ndarray,
    labels: tuple[np.ndarray, np.ndarray, np.ndarray],
    strata: np.ndarray,
    levels: Levels,
    uniforms: np.ndarray,
    p_values: np.ndarray,
) -> None:
    """Write the p-value of each wanted pair of a row and a set."""
    starts, genes, values = labels
    stratum_count = (len(levels.starts) - 1) // wanted.shape[1]
    for row in range(len(rows)):
        if not wanted[row].any():
            continue
        weights, own = rows[row], held[row]
        order, powers = _describe_row(weights, strata, own, stratum_count)
        for column in range(wanted.shape[1]):
            if not wanted[row, column]:
                continue
            sums, own_label = np.zeros((2, stratum_count)), 0.0
            for entry in range(starts[column], starts[column + 1]):
                gene = genes[entry]
                if gene == own:
                    own_label = values[entry]
                else:
                    sums[0, strata[gene]] += values[entry]
                    sums[1, strata[gene]] += values[entry] * weights[gene]
            bounds = levels.starts[column * stratum_count : (column + 1) * stratum_count + 1]
            span = slice(bounds[0], bounds[-1])
            counts = levels.counts[span].copy()
            if own >= 0 and strata[own] >= 0:
                level = bounds[strata[own]]
                while levels.highest[level] < own_label:
                    level += 1
                counts[level - bounds[0]] -= 1
            of_set = (bounds - bounds[0], counts, levels.means[span], levels.variances[span])
            p_values[row, column] = _tail(weights, strata, order, powers, sums, of_set, uniforms)


@compiled
def _describe_row(
    weights: np.ndarray, strata: np.ndarray, own: int, stratum_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Order the genes roughly by size of weight, and sum the weights' powers 0 to 3 by stratum."""
    powers, largest = np.zeros((stratum_count, 4)), 0
    # A float's leading bits are its exponent, so these are sizes in quarters of an octave.
    sizes = weights.view(np.int64)
    classes = np.full(len(weights), -1, np.int16)
    for gene in range(len(weights)):
        stratum, weight = strata[gene], weights[gene]
        if stratum >= 0 and gene != own:
            powers[stratum, 0] += 1
            powers[stratum, 1] += weight
            powers[stratum, 2] += weight * weight
            powers[stratum, 3] += weight * weight * weight
            classes[gene] = (sizes[gene] >> 50) & 0x1FFF
            largest = max(largest, classes[gene])
    ends = np.zeros(SIZE_CLASSES + 1, np.int64)
    for size in classes:
        if size > 0 and largest - size < SIZE_CLASSES:
            ends[largest - size + 1] += 1
    for size in range(SIZE_CLASSES):
        ends[size + 1] += ends[size]
    order = np.empty(ends[-1], np.int64)
    for gene in range(len(weights)):
        if classes[gene] > 0 and largest - classes[gene] < SIZE_CLASSES:
            order[ends[largest - classes[gene]]] = gene
            ends[largest - classes[gene]] += 1
    return order, powers


@compiled
def _tail(
    weights: np.ndarray,
    strata: np.ndarray,
    order: np.ndarray,
    powers: np.ndarray,
    sums: np.ndarray,
    levels: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    uniforms: np.ndarray,
) -> float:
    """Make more genes heavy until the light ones are slight under the tilt, and then sample."""
    starts, counts, means, variances = levels
    reach = np.zeros(len(powers))
    for stratum in range(len(powers)):
        low, high = math.inf, -math.inf
        for level in range(starts[stratum], starts[stratum + 1]):
            if counts[level] > 0:
                low = min(low, means[level] - math.sqrt(variances[level]))
                high = max(high, means[level] + math.sqrt(variances[level]))
        reach[stratum] = max(high - low, 0.0)
    wanted, heavy_count, taken, tilt = FEWEST_HEAVY, 0, 0, 0.0
    while True:
        while taken < len(order) and (heavy_count < wanted or reach[strata[order[taken]]] == 0):
            heavy_count += reach[strata[order[taken]]] > 0
            taken += 1
        problem, observed = _reduce(weights, strata, order[:taken], powers, sums, levels, reach)
        if heavy_count == 0:
            return 1.0
        observed -= TIE * abs(weights[order[0]]) * reach.max()
        tilt, chances, rest = _find_tilt(problem, observed, tilt)
        if taken == len(order) or tilt * abs(weights[order[taken]]) * reach.max() < LIGHT_TILT:
            return _sample(problem, observed, tilt, chances, rest, uniforms)
        wanted += wanted // 2


@compiled
def _reduce(
    weights: np.ndarray,
    strata: np.ndarray,
    heavy: np.ndarray,
    powers: np.ndarray,
    sums: np.ndarray,
    levels: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    reach: np.ndarray,
) -> tuple[Problem, float]:
    """Split the genes into heavy and light, and center weights and labels within each stratum."""
    starts, counts, means, variances = levels
    light, heavy_starts = powers.copy(), np.zeros(len(powers) + 2, np.int64)
    for gene in heavy:
        if reach[strata[gene]] > 0:
            heavy_starts[strata[gene] + 2] += 1
            term = 1.0
            for power in range(4):
                light[strata[gene], power] -= term
                term *= weights[gene]
    observed, centered = 0.0, means.copy()
    for stratum in range(len(powers)):
        heavy_starts[stratum + 2] += heavy_starts[stratum + 1]
        count, total, squares, cubes = light[stratum]
        if reach[stratum] == 0:
            light[stratum] = 0.0
            continue
        mean, label = total / max(count, 1.0), sums[0, stratum] / powers[stratum, 0]
        light[stratum, 1] = mean
        light[stratum, 2] = max(squares - mean * total, 0.0)
        light[stratum, 3] = cubes - 3 * mean * squares + 2 * mean * mean * total
        observed += sums[1, stratum] - label * powers[stratum, 1]
        for level in range(starts[stratum], starts[stratum + 1]):
            centered[level] -= label
    ordered = np.empty(heavy_starts[-1])
    for gene in heavy:
        if reach[strata[gene]] > 0:
            ordered[heavy_starts[strata[gene] + 1]] = weights[gene] - light[strata[gene], 1]
            heavy_starts[strata[gene] + 1] += 1
    return Problem(ordered, heavy_starts, light, starts, counts, centered, variances), observed


@compiled
def _find_tilt(
    problem: Problem, observed: float, tilt: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """Find the tilt under which the observed sum is typical, by Newton's method in a bracket.

    Also return each heavy gene's chance of each level, and the levels' expected counts among the
    light genes.
    """
    terms, largest = _capped_terms(problem, observed)
    chances, rest = np.zeros(terms.shape), np.zeros(len(problem.counts))
    prices, low, high = problem.counts.copy(), 0.0, math.inf
    for step in range(60):
        mean, variance = _tilted_moments(problem, terms, tilt, prices, chances, rest)
        gap = observed - mean
        if gap * gap <= 0.05 * variance or (tilt == 0 and gap < 0) or step == 59:
            break
        low, high = (tilt, high) if gap > 0 else (low, tilt)
        if high - low < 0.02 * tilt:
            break
        # A rare label makes the variance under no tilt tiny, and Newton's first steps far too long.
        tilt = min(tilt + gap / (variance + 1e-300), 1.5 * tilt + 4 / largest)
        if not low < tilt < high:
            tilt = (low + high) / 2
    return tilt, chances, rest


@compiled
def _capped_terms(problem: Problem, observed: float) -> tuple[np.ndarray, float]:
    """Return what each heavy gene adds at each level, up to what reaches the sum by itself.

    Without the cap, a rare and huge term would make up the mean while it is hardly ever drawn,
    although it may hold most of the tail. Also return the largest step from a usual term.
    """
    weights, heavy_starts, light, level_starts, counts, means, variances = problem
    usual, width = np.zeros(len(weights)), 0
    gap, light_variance = observed, 0.0
    for stratum in range(len(light)):
        first, last = level_starts[stratum], level_starts[stratum + 1]
        width, commonest = max(width, last - first), first
        size = light[stratum, 0] + heavy_starts[stratum + 1] - heavy_starts[stratum] + 1e-300
        for level in range(first, last):
            commonest = level if counts[level] > counts[commonest] else commonest
            spread = means[level] ** 2 + variances[level]
            light_variance += light[stratum, 2] * spread * counts[level] / size
        for gene in range(heavy_starts[stratum], heavy_starts[stratum + 1]):
            usual[gene] = weights[gene] * means[commonest]
            gap -= usual[gene]
    cap = CAP * (gap + math.sqrt(light_variance)) if gap > 0 else math.inf
    terms, largest = np.zeros((len(weights), width)), 1e-300
    for stratum in range(len(light)):
        first, last = level_starts[stratum], level_starts[stratum + 1]
        for gene in range(heavy_starts[stratum], heavy_starts[stratum + 1]):
            for level in range(first, last):
                step = min(max(weights[gene] * means[level] - usual[gene], -cap), cap)
                terms[gene, level - first] = usual[gene] + step
                largest = max(largest, abs(step))
    return terms, largest


@compiled
def _tilted_moments(
    problem: Problem,
    terms: np.ndarray,
    tilt: float,
    prices: np.ndarray,
    chances: np.ndarray,
    rest: np.ndarray,
) -> tuple[float, float]:
    """Return the sum's mean and variance under a tilt, and fill `chances` and `rest`.

    Genes draw independently here, so each level has a price that keeps its expected count right
    (Sinkhorn's scaling).
    """
    weights, heavy_starts, light, level_starts, counts, means, variances = problem
    expected = np.empty(chances.shape[1])
    mean = variance = 0.0
    for stratum in range(len(light)):
        first, width = level_starts[stratum], level_starts[stratum + 1] - level_starts[stratum]
        start, stop = heavy_starts[stratum], heavy_starts[stratum + 1]
        light_count = light[stratum, 0]
        if start == stop and light_count == 0:
            continue
        for gene in range(start, stop):
            best = max(terms[gene, 0], terms[gene, width - 1])
            for level in range(width):
                exponent = tilt * (terms[gene, level] - best)
                chances[gene, level] = math.exp(max(exponent, -300.0)) if exponent else 1.0
        for turn in range(40):
            total = 0.0
            for level in range(width):
                total += prices[first + level]
            for level in range(width):
                prices[first + level] /= total
                expected[level] = light_count
            for gene in range(start, stop):
                total = 1e-300
                for level in range(width):
                    total += chances[gene, level] * prices[first + level]
                for level in range(width):
                    expected[level] += chances[gene, level] / total
            worst = 0.0
            for level in range(width):
                worst = max(
                    worst, abs(expected[level] * prices[first + level] - counts[first + level])
                )
            if worst < 0.02 or turn == 39:
                break
            for level in range(width):
                prices[first + level] = counts[first + level] / expected[level]

        label = squares = 0.0
        for level in range(first, first + width):
            rest[level] = light_count * prices[level]
            label += prices[level] * means[level]
            squares += prices[level] * (means[level] ** 2 + variances[level])
        spread = max(squares - label * label, 0.0)
        mean += tilt * light[stratum, 2] * spread
        variance += light[stratum, 2] * spread
        all_spread, leaning = light_count * spread + 1e-300, 0.0
        for gene in range(start, stop):
            total, label, squares, term, term_squares, both = 1e-300, 0.0, 0.0, 0.0, 0.0, 0.0
            for level in range(width):
                chances[gene, level] *= prices[first + level]
                total += chances[gene, level]
            for level in range(width):
                chances[gene, level] /= total
                chance, own, adds = chances[gene, level], means[first + level], terms[gene, level]
                label, squares = label + chance * own, squares + chance * own * own
                term, term_squares = term + chance * adds, term_squares + chance * adds * adds
                both += chance * own * adds
                within = chance * variances[first + level] * weights[gene] ** 2
                mean, variance = mean + tilt * within, variance + within
            mean, variance = mean + term, variance + term_squares - term * term
            all_spread += max(squares - label * label, 0.0)
            leaning += both - label * term
        # The stratum's total is fixed, which takes this much from the variance.
        variance -= leaning * leaning / all_spread
    return mean, max(variance, 0.0)


@compiled(fastmath={"contract", "arcp", "reassoc", "nsz"})
def _sample(
    problem: Problem,
    observed: float,
    tilt: float,
    chances: np.ndarray,
    rest: np.ndarray,
    uniforms: np.ndarray,
) -> float:
    """Average the weighted chance of reaching the observed sum, over batches of tilted draws."""
    weights, heavy_starts, light, level_starts, counts, means, variances = problem
    # A level is as attractive as its count that is left exceeds what the later genes expect.
    for stratum in range(len(light)):
        first = level_starts[stratum]
        for gene in range(heavy_starts[stratum + 1] - 1, heavy_starts[stratum] - 1, -1):
            for level in range(level_starts[stratum + 1] - first):
                chance = chances[gene, level]
                chances[gene, level] = max(chance, 1e-200) / (rest[first + level] + 1e-3)
                rest[first + level] += chance

    left, state = np.empty((chances.shape[1], BATCH)), np.empty((10, BATCH))
    ratio, total, second, third = state[0], state[1], state[2], state[3]
    cut, whole, passed, appeal, label, within = (
        state[4], state[5], state[6], state[7], state[8], state[9]
    )  # fmt: skip
    found = found_squares = bound = scale = near = 0.0
    for batch in range(MOST_BATCHES):
        state[:4] = 0.0
        ratio[:] = 1.0
        for stratum in range(len(light)):
            first, width = level_starts[stratum], level_starts[stratum + 1] - level_starts[stratum]
            start, stop = heavy_starts[stratum], heavy_starts[stratum + 1]
            size = light[stratum, 0]
            if start == stop and size == 0:
                continue
            for level in range(width):
                left[level] = counts[first + level]
            for gene in range(start, stop):
                window = (batch * BATCH + gene * 1031) % (len(uniforms) - BATCH)
                draws, weight = uniforms[window : window + BATCH], weights[gene]
                for draw in range(BATCH):
                    whole[draw] = passed[draw] = appeal[draw] = label[draw] = within[draw] = 0.0
                for level in range(width):
                    chance, remaining = chances[gene, level], left[level]
                    for draw in range(BATCH):
                        whole[draw] += chance * remaining[draw]
                for draw in range(BATCH):
                    cut[draw] = draws[draw] * whole[draw] * (1 - 1e-12)
                for level in range(width):
                    chance, remaining = chances[gene, level], left[level]
                    mean, variance = means[first + level], variances[first + level]
                    for draw in range(BATCH):
                        after = passed[draw] + chance * remaining[draw]
                        taken = 1.0 if (passed[draw] <= cut[draw]) & (cut[draw] < after) else 0.0
                        passed[draw] = after
                        remaining[draw] -= taken
                        appeal[draw] += taken * chance
                        label[draw] += taken * mean
                        within[draw] += taken * variance
                genes_left = size + stop - gene
                for draw in range(BATCH):
                    ratio[draw] *= whole[draw] / (appeal[draw] * genes_left)
                    total[draw] += weight * label[draw]
                    second[draw] += weight * weight * within[draw]

            if size > 1 and light[stratum, 2] > 0:
                for draw in range(BATCH):
                    label[draw] = 0.0
                for level in range(width):
                    mean, remaining = means[first + level] / size, left[level]
                    for draw in range(BATCH):
                        label[draw] += mean * remaining[draw]
                squares = light[stratum, 2] / (size - 1)
                cubes = light[stratum, 3] * size / ((size - 1) * (size - 2)) if size > 2 else 0.0
                for level in range(width):
                    mean, variance = means[first + level], variances[first + level]
                    remaining = left[level]
                    for draw in range(BATCH):
                        off = mean - label[draw]
                        second[draw] += squares * remaining[draw] * (off * off + variance)
                        third[draw] += cubes * remaining[draw] * off * (off * off + 3 * variance)

        for draw in range(BATCH):
            short = observed - total[draw]
            near += short - tilt * second[draw] <= math.sqrt(second[draw])
            term = ratio[draw] * _three_moment_tail(short, second[draw], third[draw])
            # In units of the largest term, whose square may be too small for a float.
            if term > scale:
                found *= scale / term
                found_squares *= (scale / term) ** 2
                scale = term
            if term > 0:
                found += term / scale
                found_squares += (term / scale) ** 2
            elif found == 0:
                bound += ratio[draw] * math.exp(-tilt * max(short, 0.0))
        drawn = (batch + 1) * BATCH
        # Half the error for a first batch, whose own spread is known only roughly.
        allowed = RELATIVE_ERROR if batch else RELATIVE_ERROR / 2
        if near >= FEWEST_NEAR and found > 0 and found_squares / found**2 - 1 / drawn <= allowed**2:
            break
    # If no draw reached the sum, Chernoff's bound is what is known of it.
    return (found * scale if found > 0 else bound) / drawn


@compiled
def _three_moment_tail(value: float, variance: float, third: float) -> float:
    """Return the upper tail of a centered gamma law, by Wilson and Hilferty's cube root."""
    if variance <= 0:
        return 1.0 if value <= 0 else 0.0
    z = value / math.sqrt(variance)
    if abs(z) > 60:
        return 1.0 if z < 0 else 0.0
    skewness = min(max(third / (variance * math.sqrt(variance)), -3.0), 3.0)
    if abs(skewness) > 1e-4:
        z = 6 / skewness * (np.cbrt(1 + skewness * z / 2) - 1) + skewness / 6
    return 0.5 * math.erfc(z / math.sqrt(2))
