"""What needs no service."""

import os
import pickle
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import grpc
import jsonschema

import pagewarden
from pagewarden import errors, v1
from pagewarden._status import to_error
from pagewarden._transport import credentials_for
from pagewarden._values import to_timestamp


def failure(code, message, details=b""):
    return SimpleNamespace(
        code=lambda: code,
        details=lambda: message,
        trailing_metadata=lambda: [("grpc-status-details-bin", details)],
    )


class Offline(unittest.TestCase):
    def test_the_wheel_carries_types(self):
        package = Path(pagewarden.__file__).parent
        self.assertTrue((package / "py.typed").exists())
        self.assertTrue((package / "v1/query_pb2.pyi").exists())

    def test_the_wheel_carries_the_licence(self):
        self.assertIn("LICENSE", [file.name for file in metadata.files("pagewarden")])

    def test_a_time_keeps_its_zone(self):
        moment = datetime.fromtimestamp(60, timezone(timedelta(hours=9)))
        self.assertEqual(to_timestamp(moment).seconds, 60)

    def test_every_reason_has_a_class(self):
        for name in v1.ErrorReason.keys()[1:]:
            reason = name.removeprefix("ERROR_REASON_")
            error = to_error(failure(grpc.StatusCode.UNKNOWN, f"{reason}: why"))
            self.assertEqual(type(error).reason, reason)

    def test_broken_details_are_ignored(self):
        error = to_error(failure(grpc.StatusCode.UNAVAILABLE, "from a proxy", b"\x1a\xff"))
        self.assertIs(type(error), errors.UnavailableError)

    def test_errors_cross_processes(self):
        error = pickle.loads(pickle.dumps(to_error(failure(grpc.StatusCode.INTERNAL, "why"))))
        self.assertEqual((error.code, str(error)), ("INTERNAL", "why"))
        partial = errors.PartialScanError(v1.ScanReport(), [pagewarden.Record("1", "", "{}")])
        self.assertEqual(pickle.loads(pickle.dumps(partial)).records, partial.records)

    @mock.patch.dict(os.environ, clear=True)
    def test_only_loopback_is_plain_by_default(self):
        def is_plain(address, tls=None):
            return credentials_for(address, tls, None, None, None) is None

        for address in ("localhost:1", "127.0.0.1:1", "[::1]:1"):
            self.assertTrue(is_plain(address))
            self.assertFalse(is_plain(address, tls=True))
        for address in ("localhost.invalid:1", "127.0.0.1.invalid:1", "192.0.2.1:1"):
            self.assertFalse(is_plain(address))
            self.assertTrue(is_plain(address, tls=False))

    def test_tool_schemas_are_valid(self):
        for tool in pagewarden.Tools(pagewarden.Client()).definitions:
            jsonschema.Draft202012Validator.check_schema(tool["input_schema"])

    def test_an_end_user_must_fit_a_header(self):
        client = pagewarden.Client()
        for name in ("", " a", "a ", "a\n", "\u00e9"):
            with self.assertRaises(ValueError):
                client.for_end_user(name)
        for token in ("", "hidden,other x", "hidden x", "hidden\nx"):
            with self.assertRaises(ValueError) as caught:
                client.for_end_user("a", {"git": token})
            self.assertNotIn("hidden", str(caught.exception))

    def test_end_users_share_a_channel_and_nothing_else(self):
        host = pagewarden.Client(token="host")
        first = host.for_end_user("a", {"git": "one\n", "wiki": "two"})
        second = first.for_end_user("b")
        self.assertIs(second.connection.scans, host.connection.scans)

        def sent(client):
            method = mock.Mock()
            client.connection.call(method, v1.GetCallerRequest())
            return [value for _, value in method.call_args.kwargs["metadata"]]

        self.assertEqual(sent(first), ["Bearer host", "a", "git one", "wiki two"])
        self.assertEqual(sent(second), ["Bearer host", "b"])
        self.assertEqual(sent(host), ["Bearer host"])

    def test_tool_shapes(self):
        tools = pagewarden.AsyncTools(pagewarden.AsyncClient())
        first = tools.definitions[0]
        function = {
            "name": first["name"],
            "description": first["description"],
            "parameters": first["input_schema"],
            "strict": False,
        }
        self.assertEqual(tools.for_anthropic(), tools.definitions)
        self.assertEqual(tools.for_openai()[0], {"type": "function", "function": function})
        self.assertEqual(tools.for_openai("responses")[0], {"type": "function", **function})
        tools.for_openai()[0]["function"]["parameters"].clear()
        self.assertTrue(first["input_schema"])

    def answering(self, *replies):
        client = pagewarden.Client()
        client.connection = mock.Mock(**{"call.side_effect": replies})
        return client

    def test_sql_waits_for_its_tables(self):
        client = self.answering(
            v1.AskResponse(answer={"pending_request_id": "again"}),
            v1.AskResponse(answer={"exhaustive": True, "rows": ["{}"], "row_count": 1}),
        )
        self.assertEqual(client.sql("select").rows, [{}])
        self.assertEqual(client.connection.call.call_args.args[1].request_id, "again")

    def test_sql_refuses_an_answer_that_lost_rows(self):
        first = {"exhaustive": True, "rows": ["{}"], "row_count": 2, "next_ref": "rest"}
        client = self.answering(v1.AskResponse(answer=first), v1.NextPageResponse())
        with self.assertRaises(errors.StateLostError):
            client.sql("select")

    def test_a_partial_answer_crosses_processes_and_hides_its_rows(self):
        first = {"claim": "some", "rows": ['{"private": 1}'], "row_count": 1, "tables": [{}]}
        with self.assertRaises(errors.PartialAnswerError) as caught:
            self.answering(v1.AskResponse(answer=first)).sql("select")
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).answer.rows, [{"private": 1}])
        self.assertNotIn("private", repr(caught.exception))

    def test_a_tool_result_outlives_a_failed_report(self):
        result = '{"exhaustive": false, "stop_reason": "CANCELLED", "scan_id": "id"}'
        client = self.answering(v1.CallToolResponse(result_json=result), errors.UnavailableError())
        self.assertEqual(pagewarden.Tools(client).call("next_page")["scan_id"], "id")

    def test_collect_all_refuses_a_query_without_records(self):
        with self.assertRaises(ValueError):
            pagewarden.Client().collect_all(v1.Query(source="projects", aggregates_only=True))

    def test_collect_all_keeps_the_newest_version(self):
        records = [{"id": "a"}, {"id": "b"}, {"id": "a", "version": "2", "replaces_earlier": True}]
        replies = [
            v1.StartScanResponse(next_ref="first"),
            v1.NextPageResponse(records=records, status={"exhaustive": True}),
        ]
        client = pagewarden.Client()
        client.connection = mock.Mock(**{"call.side_effect": replies})
        found = [(record.id, record.version) for record in client.collect_all("projects")]
        self.assertEqual(found, [("a", "2"), ("b", "")])

    def test_lookup_gives_up_on_an_id_that_never_fits(self) -> None:
        replies = [
            v1.GetRecordsResponse(records=[{"id": "a"}], deferred_ids=["b"]),
            v1.GetRecordsResponse(deferred_ids=["b"]),
        ]
        connection = mock.Mock(**{"call.side_effect": replies})
        with self.assertRaisesRegex(errors.AmbiguousIdError, "'b'"):
            pagewarden.Scan(connection, "id", None).find_records("a", "b")

    def scripted(self, *replies, exhaustive):
        page = v1.NextPageResponse(
            records=[{"id": "a"}], confirm_ref="end", status={"exhaustive": exhaustive}
        )
        client = pagewarden.Client()
        started = v1.StartScanResponse(next_ref="first")
        client.connection = mock.Mock(**{"call.side_effect": [started, page, *replies]})
        return client

    def test_a_failed_confirmation_does_not_fail_the_read(self):
        for read in (pagewarden.Client.scan, pagewarden.Client.collect_all):
            client = self.scripted(errors.UnavailableError(), exhaustive=True)
            self.assertEqual([record.id for record in read(client, "projects")], ["a"])
            client.connection.call.assert_called_with(
                mock.ANY, v1.NextPageRequest(ref="end", confirm_only=True), repeatable=False
            )

    def test_collect_all_does_not_confirm_records_that_it_drops(self):
        client = self.scripted(errors.UnavailableError(), exhaustive=False)
        with self.assertRaises(errors.UnavailableError):
            client.collect_all("projects")
        requests = [type(call.args[1]) for call in client.connection.call.call_args_list]
        self.assertEqual(requests, [v1.StartScanRequest, v1.NextPageRequest, v1.ReportRequest])

    def test_a_partial_error_stands_after_its_records_though_confirming_failed(self):
        report = v1.ReportResponse(report={"unread_ref": "first", "records_unconfirmed": 1})
        down = errors.UnavailableError()
        with self.assertRaises(errors.PartialScanError) as caught:
            self.scripted(report, down, down, exhaustive=False).collect_all("projects")
        self.assertEqual(caught.exception.report, v1.ScanReport(unread_ref="end"))

    def test_blocked_worklist(self):
        def claim(seconds):
            return v1.ClaimItemsResponse(
                counts={"waiting": 1}, obstacle="rate limited", retry_after={"seconds": seconds}
            )

        connection = mock.Mock(**{"call.side_effect": [claim(2), claim(3600)]})
        with (
            mock.patch("time.sleep") as sleep,
            self.assertRaises(errors.WorklistBlockedError) as caught,
        ):
            pagewarden.Worklist(connection, "id").work_through(self.fail)
        sleep.assert_called_once_with(2)
        self.assertEqual(caught.exception.retry_after, 3600)

    def replica(self, name):
        """Lists one source, named after itself. Returns its address."""
        reply = v1.ListSourcesResponse(sources=[{"name": name}]).SerializeToString()
        methods = {"ListSources": grpc.unary_unary_rpc_method_handler(lambda *_: reply)}
        handler = grpc.method_handlers_generic_handler("pagewarden.v1.ScanService", methods)
        server = grpc.server(self.enterContext(ThreadPoolExecutor(1)), [handler])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        self.addCleanup(server.stop, None)
        return f"127.0.0.1:{port}"

    def test_calls_reach_every_address(self):
        address = f"ipv4:{self.replica('a')},{self.replica('b')}"
        seen, give_up = set(), time.monotonic() + 30
        with pagewarden.Client(address, tls=False) as client:
            while len(seen) < 2 and time.monotonic() < give_up:
                seen.update(source.name for source in client.list_sources())
        self.assertEqual(seen, {"a", "b"})
