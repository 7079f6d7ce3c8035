"""The soak's verdict on made-up samples: it must see a leak, and only a leak."""

import unittest

from gauges import Sample, growth


def complaints(megabytes=lambda _: 60, descriptors=lambda _: 40, threads=lambda _: 14):
    samples = [Sample(s, megabytes(s), descriptors(s), threads(s)) for s in range(900)]
    return [complaint.split()[0] for complaint in growth(samples)]


class Growth(unittest.TestCase):
    def test_filling_up_and_spikes_are_flat(self):
        self.assertEqual(complaints(megabytes=lambda second: 30 + min(second, 150)), [])
        self.assertEqual(complaints(descriptors=lambda second: 40 + 100 * (second > 880)), [])

    def test_a_slow_leak_of_each_kind_is_named(self):
        self.assertEqual(complaints(megabytes=lambda second: 60 + second / 60), ["megabytes"])
        self.assertEqual(complaints(descriptors=lambda second: 40 + second // 30), ["descriptors"])
        self.assertEqual(complaints(threads=lambda second: 14 + second // 120), ["threads"])


if __name__ == "__main__":
    unittest.main()
