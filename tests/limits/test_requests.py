"""The limits on a budget and on a request, in docs/api.md."""

import unittest

from support import LimitCase, numbered, page

# isort: split
from harness import api

EXISTS = {"field": "id", "op": "OPERATOR_EXISTS"}


def limits(budget):
    seconds = budget.max_duration.seconds
    return budget.max_pages, budget.max_records, budget.max_bytes, seconds, budget.max_requests


class Budgets(LimitCase):
    def test_unset_limits_take_their_defaults(self):
        budget = self.caller.start(budget={}).budget
        self.assertEqual(limits(budget), (10, 500, 8_000_000, 300, 30))
        self.assertFalse(budget.HasField("max_cost"))

    def test_each_limit_is_lowered_to_its_ceiling(self):
        asked = {
            "max_pages": 10_001,
            "max_records": 1_000_001,
            "max_bytes": 2_000_000_001,
            "max_duration": "3601s",
            "max_requests": 30_001,
            "max_cost": 1e15,
        }
        budget = self.caller.start(budget=asked).budget
        self.assertEqual(limits(budget), (10_000, 1_000_000, 2_000_000_000, 3600, 30_000))
        self.assertEqual(budget.max_cost, 1e15)


class Requests(LimitCase):
    def start(self, **query):
        return self.caller.start(query=query)

    def test_encoded_query(self):
        def start(size):
            params = {f"p{number}": "x" * 8000 for number in range(8)} | {"p8": "x" * 1000}
            query = api.message_class("pagewarden.v1.Query")(source="items", params=params)
            params["p8"] += "x" * (size - query.ByteSize())
            self.start(params=params)

        self.assertLimit(65_536, start, "query.*65,?536")

    def test_parameter_value(self):
        self.assertLimit(8192, lambda n: self.start(params={"p0": "x" * n}), "p0.*8,?192")

    def test_purpose_and_request_id(self):
        for field in "purpose", "request_id":
            self.assertLimit(
                1024, lambda n, f=field: self.caller.start(**{f: "x" * n}), f"{field}.*1,?024"
            )

    def test_purpose_of_a_resume(self):
        scan_id = self.caller.start().scan_id
        self.assertLimit(
            1024,
            lambda n: self.caller.ResumeScan(
                scan_id=scan_id, budget={"max_pages": 6000 + n}, purpose="x" * n
            ),
            "purpose.*1,?024",
        )

    def test_number_of_conditions(self):
        for key in "where", "stop_when":
            self.assertLimit(100, lambda n, k=key: self.start(**{k: [EXISTS] * n}), f"{key}.*100")
        with self.assertRefused("INVALID_REQUEST", "where.*100"):
            self.start(where=[{"any_of": [EXISTS] * 51}] * 2)

    def test_nesting_of_conditions(self):
        def nested(depth):
            return {"any_of": [nested(depth - 1)]} if depth > 1 else EXISTS

        for key in "where", "stop_when":
            self.assertLimit(8, lambda n, k=key: self.start(**{k: [nested(n)]}), f"{key}.*8")

    def test_values_of_a_condition(self):
        def start(values):
            self.start(where=[{"field": "id", "op": "OPERATOR_IN", "values": values}])

        self.assertLimit(1000, lambda n: start(list(map(str, range(n)))), "values")
        self.assertLimit(4096, lambda n: start(["x" * n]), "4,?096")

    def test_compiled_pattern(self):
        def start(pattern):
            self.start(where=[{"field": "id", "op": "OPERATOR_MATCHES", "values": [pattern]}])

        start("[a-z]{1000}")
        with self.assertRefused("INVALID_REQUEST", "too large"):
            start("[a-z]{1000}" * 200)

    def test_number_of_fields(self):
        self.assertLimit(
            100, lambda n: self.start(fields=[f"f{i}" for i in range(n)]), "fields.*100"
        )

    def test_name_of_a_field(self):
        self.assertLimit(256, lambda n: self.start(fields=["x" * n]), "256")
        self.assertLimit(256, lambda n: self.start(where=[EXISTS | {"field": "x" * n}]), "256")

    def test_number_of_aggregates(self):
        def start(count):
            sums = [{"function": "AGGREGATE_FUNCTION_SUM", "field": f"f{n}"} for n in range(count)]
            self.start(aggregates=sums)

        self.assertLimit(10, start, "aggregates.*10")

    def test_ids_to_get(self):
        scan_id = self.stopped_scan(page(numbered(101))).scan_id
        self.assertLimit(
            100,
            lambda n: self.caller.GetRecords(scan_id=scan_id, ids=list(map(str, range(n)))),
            "ids.*100",
        )

    def test_a_huge_message_is_refused(self):
        with self.assertRefused("RESOURCE_EXHAUSTED", "larger than"):
            self.caller.start(purpose="x" * 20_000_000)


if __name__ == "__main__":
    unittest.main()
