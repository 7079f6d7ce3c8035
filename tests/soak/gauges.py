"""Samples of what a process holds, and whether they stay flat."""

import dataclasses
import statistics

# The service keeps an idle runner for two minutes, so it fills up for at least that long.
WARM_UP = 180
SHORTEST_RUN = WARM_UP + 120

# How far the last third after the warm-up may lie above the first: an amount, and a share.
SLACK = {"megabytes": (2, 0.1), "descriptors": (8, 0.1), "threads": (2, 0)}


@dataclasses.dataclass
class Sample:
    second: float
    megabytes: float
    descriptors: int
    threads: int


def sample(process, second):
    return Sample(second, process.memory_info().rss / 1e6, process.num_fds(), process.num_threads())


def median(samples, gauge):
    return statistics.median(getattr(each, gauge) for each in samples)


def growth(samples):
    """Yields a complaint for each gauge that is not flat."""
    warm = [each for each in samples if each.second >= WARM_UP]
    third = len(warm) // 3
    for gauge, (amount, share) in SLACK.items():
        early, late = median(warm[:third], gauge), median(warm[-third:], gauge)
        if late > early + max(amount, share * early):
            yield f"{gauge} grew from {early:.0f} to {late:.0f} after the warm-up"
