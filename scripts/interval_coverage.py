"""How often the 95% intervals hold the true figure, on simulated people.

    python scripts/interval_coverage.py [--runs 1000]

A score is Gaussian: noise, plus an effect of the probe's person and one of the reference's. A genuine score
has a higher mean and an effect of its own person. So every true figure is known.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import norm

from multibio.metrics.comparison import paired_test
from multibio.metrics.summary import summarise
from multibio.values.scores import Scores, Side

METRICS = ("accuracy", "eer", "auc", "fnmr_at_fmr_0.01", "fmr", "fnmr", "hter")


@dataclass(frozen=True)
class Population:
    people: int
    probes: int  # a person
    separation: float  # of the means of the two kinds of score, each of variance 1
    personal: float  # the share of the variance that is due to people

    def draw(self, random: np.random.Generator) -> Scores:
        names = np.arange(self.people).astype(str)
        owner = np.repeat(np.arange(self.people), self.probes)
        as_probe, as_reference, own = random.normal(0, np.sqrt(self.personal / 2), (3, self.people))
        noise = random.normal(0, np.sqrt(1 - self.personal), (len(owner), self.people))
        probes = Side(np.arange(len(owner)).astype(str), names[owner], names[owner])
        scores = Scores.dense(noise, probes, Side(names, names, names))
        mated = self.separation + np.sqrt(2) * own[owner, None]
        effects = np.where(scores.genuine, mated, as_probe[owner, None] + as_reference)
        return replace(scores, values=noise + effects)

    def truth(self) -> dict[str, float]:
        eer = norm.cdf(-self.separation / 2)
        # Rank 1, by quadrature over the genuine score less the probe's effect.
        nodes, weights = np.polynomial.hermite_e.hermegauss(150)
        margin = self.separation + nodes * np.sqrt(1 + self.personal / 2)
        wins = norm.cdf(margin / np.sqrt(1 - self.personal / 2)) ** (self.people - 1)
        return dict.fromkeys(("eer", "fmr", "fnmr", "hter"), eer) | {
            "accuracy": wins @ weights / weights.sum(),
            "auc": norm.cdf(self.separation / np.sqrt(2)),
            "fnmr_at_fmr_0.01": norm.cdf(norm.isf(0.01) - self.separation),
        }


def coverage(population: Population, runs: int, resamples: int = 1000) -> dict[str, float]:
    """Also the coverage if ids are ignored, and how often two equally good systems are found to differ."""
    random, truth = np.random.default_rng(0), population.truth()
    outcomes = []
    for seed in range(runs):
        scores, other = population.draw(random), population.draw(random)
        settings = {"seed": seed, "resamples": resamples}
        found = summarise(scores, METRICS, threshold=population.separation / 2, **settings)
        held = {name: each.ci_low <= truth[name] <= each.ci_high for name, each in found.items()}
        plain = Scores(scores.values.ravel(), scores.genuine.ravel())
        by_trial = summarise(plain, ["eer"], seed=seed, resamples=100)["eer"]
        held["eer by trial"] = by_trial.ci_low <= truth["eer"] <= by_trial.ci_high
        held["p < 0.05"] = paired_test({"other": other}, scores, **settings)["other"].p_value < 0.05
        outcomes.append(held)
    return {name: float(np.mean([held[name] for held in outcomes])) for name in outcomes[0]}


POPULATIONS = (
    Population(people=40, probes=4, separation=3, personal=0.5),
    Population(people=25, probes=40, separation=3, personal=0.5),
    Population(people=100, probes=5, separation=3, personal=0.3),
    Population(people=10, probes=20, separation=3, personal=0.5),
    Population(people=40, probes=10, separation=3, personal=0),
    Population(people=40, probes=10, separation=5, personal=0.5),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    for population in POPULATIONS:
        shares = coverage(population, runs)
        if population is POPULATIONS[0]:
            print("| people × probes | true EER | personal |", " | ".join(shares), "|")
            print("| --- " * (len(shares) + 3) + "|")
        cells = [
            f"{population.people} × {population.probes}",
            f"{population.truth()['eer']:.1%}",
            f"{population.personal:.0%}",
            *(f"{share:.1%}" for share in shares.values()),
        ]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
