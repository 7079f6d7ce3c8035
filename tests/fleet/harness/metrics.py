"""One reading of a replica's /metrics."""

import re


class Metrics:
    """Names go without their `pagewarden_`."""

    def __init__(self, text):
        self.text = text
        self.samples = [
            (name, dict(re.findall(r'(\w+)="([^"]*)"', labels)), float(value))
            for name, labels, value in re.findall(
                r"^pagewarden_(\w+)(\S*) (\S+)$", text, re.MULTILINE
            )
        ]

    def select(self, name, **wanted):
        return [
            (labels, value)
            for each, labels, value in self.samples
            if each == name and wanted.items() <= labels.items()
        ]

    def value(self, name, **wanted):
        """Of the one series that matches."""
        found = self.select(name, **wanted)
        if len(found) != 1:
            raise AssertionError(f"{name} with {wanted} matches {found}")
        return found[0][1]

    def by(self, label, name, **wanted):
        """The matching series' sums, by the value of one label."""
        sums = {}
        for labels, value in self.select(name, **wanted):
            sums[labels[label]] = sums.get(labels[label], 0) + value
        return sums

    def series(self):
        return {(name, *sorted(labels.items())) for name, labels, _ in self.samples}
