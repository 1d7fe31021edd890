"""Calibrated fusion that does no harm: a system joins only if it adds something."""

import numpy as np

from multibio.fusion.logistic import Line, Logistic, log_odds_line

BLOCKS = 5
LEAST_SEPARATION = 0.5


class Calibrated(Logistic):
    """Logistic fusion by forward selection, from the best single system.

    A system is added if it clearly lowers the cross-validated cost Cllr (Brümmer and du Preez 2006). Where
    the chosen systems err on only a few development people, no gain can be clear. So a system
    is also added if it separates the trials in a way that they do not, and does not clearly raise the cost.
    Where none is added, the result ranks trials exactly as the best single system does.
    """

    def _model(self, scores: np.ndarray, genuine: np.ndarray) -> Line:
        blocks, systems = _blocks(genuine), range(scores.shape[1])
        chosen: list[int] = []
        costs = None
        while len(chosen) < len(systems):
            tried = {s: _costs(scores[:, [*chosen, s]], genuine, blocks) for s in systems if s not in chosen}
            helpful = [
                system
                for system, new in tried.items()
                if costs is None
                or _clear_gain(costs - new)
                or (
                    _own_separation(scores, genuine, system, chosen) > LEAST_SEPARATION
                    and not _clear_gain(new - costs)
                )
            ]
            if not helpful:
                break
            best = min(helpful, key=lambda system: tried[system].mean())
            chosen, costs = [*chosen, best], tried[best]
        line, weights = log_odds_line(scores[:, chosen], genuine), np.zeros(len(systems))
        weights[chosen] = line.weights
        return Line(weights, line.bias)


def _own_separation(scores: np.ndarray, genuine: np.ndarray, system: int, others: list[int]) -> float:
    """How far genuine trials lie above impostors in what the other systems cannot predict, in deviations."""
    known = np.column_stack([genuine, np.ones(len(scores)), scores[:, others]])
    slopes = np.linalg.lstsq(known, scores[:, system])[0]
    spread = (scores[:, system] - known @ slopes).std()
    return float(slopes[0] / spread) if spread > 1e-9 * scores[:, system].std() else 0


def _blocks(genuine: np.ndarray) -> np.ndarray:
    """Runs of neighbouring trials of each kind, so that the trials of one person mostly stay together."""
    blocks, count = np.empty(len(genuine), int), min(BLOCKS, *np.bincount(genuine))
    for kind in (genuine, ~genuine):
        blocks[kind] = np.arange(kind.sum()) * count // kind.sum()
    return blocks


def _costs(scores: np.ndarray, genuine: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    costs = []
    for block in range(blocks.max() + 1):
        held = blocks == block
        log_odds, kind = log_odds_line(scores[~held], genuine[~held])(scores[held]), genuine[held]
        costs.append(np.logaddexp(0, -log_odds[kind]).mean() + np.logaddexp(0, log_odds[~kind]).mean())
    return np.array(costs)


def _clear_gain(gains: np.ndarray) -> bool:
    return bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)))
