"""The shared scenarios and more, against the real service. dev.sh derives the blocking form."""

import asyncio
import json
import os
import unittest
import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta
from unittest import mock

from pagewarden import (
    AsyncClient,
    AsyncScan,
    AsyncTools,
    Budget,
    PartialAnswerError,
    PartialScanError,
    Query,
    Record,
    errors,
    v1,
)

BIG = [2**53 + 1, 2**64 + 1, -(2**63) - 1]
ALL = list(range(1, 26))
HOOKS = [f"{repo}-{n}" for repo in ("api", "demo", "vault", "web") for n in (1, 2)]
ROOMY = Budget(max_pages=500, max_records=5000)


def setting(name):
    return os.environ[f"PAGEWARDEN_TEST_{name}"]


def ids(records):
    return [int(record.id) for record in records]


def names(records: Iterable[Record]) -> list[str]:
    """Sorted, since walks keep no order among themselves."""
    return sorted(record.data["name"] for record in records)


async def drain(items):
    return [item async for item in items]


class Case(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.client = self.connect()

    def connect(self, caller="AGENT", **options):
        defaults = {
            "address": setting("ADDRESS"),
            "token": setting(f"{caller}_TOKEN"),
            "ca_file": setting("CA_FILE"),
        }
        client = AsyncClient(**(defaults | options))
        self.addAsyncCleanup(client.close)
        return client

    async def one_page(self):
        scan = await self.client.scan("projects", budget=Budget(max_pages=1))
        self.assertEqual(ids(await drain(scan)), ALL[:10])
        return scan


class Scans(Case):
    async def test_collect_all(self):
        records = await self.client.collect_all("projects")
        self.assertEqual(ids(records), ALL)
        self.assertEqual(records[0].data, {"id": 1, "name": "project-1", "state": "active"})

    async def test_budget_stop_is_partial(self):
        with self.assertRaises(PartialScanError) as caught:
            await self.client.collect_all("projects", budget=Budget(max_pages=2))
        status = caught.exception.report.status
        self.assertEqual(ids(caught.exception.records), ALL[:20])
        self.assertEqual(status.completion, v1.COMPLETION_PARTIAL)
        self.assertEqual(status.stop.reason, v1.STOP_REASON_PAGE_LIMIT_EXCEEDED)
        self.assertEqual(str(caught.exception), status.claim)

    async def test_complete_but_unproven_is_partial(self):
        with self.assertRaises(PartialScanError) as caught:
            await self.client.collect_all("unproven")
        status = caught.exception.report.status
        self.assertEqual(ids(caught.exception.records), ALL)
        self.assertEqual(status.completion, v1.COMPLETION_COMPLETE)
        self.assertEqual(status.consistency, v1.CONSISTENCY_UNPROVEN)
        self.assertFalse(status.exhaustive)

    async def test_iterate(self):
        query = Query(source="projects", page_size=2)
        scan = await self.client.scan(query, {"state": "archived"})
        self.assertFalse(scan.status.exhaustive)
        self.assertEqual(ids(await drain(scan)), [5, 10, 15, 20, 25])
        self.assertTrue(scan.status.exhaustive)
        self.assertEqual(await drain(scan), [])
        self.assertFalse(query.params, "the caller's query was changed")

    async def test_break_loses_nothing(self):
        scan = await self.client.scan("projects")
        async for record in scan:
            if record.id == "3":
                break
        self.assertEqual(ids(await drain(scan)), ALL[3:])

    async def unread(self, scan_id):
        report = await self.client.open_scan(scan_id).report()
        return await drain(self.client.open_scan(scan_id, report.unread_ref))

    async def test_reader_that_broke_off_misses_nothing(self):
        for last, rest, repeated in [("13", ALL[10:], ALL[10:20]), ("25", ALL[20:], ALL[20:])]:
            scan = await self.client.scan("projects")
            async for record in scan:
                if record.id == last:
                    break
            records = await self.unread(scan.id)
            self.assertEqual(ids(records), rest)
            self.assertEqual(ids(record for record in records if record.repeated), repeated)

    async def test_reader_that_finished_sees_no_repeat(self):
        scan = await self.client.scan("projects")
        self.assertEqual(ids(r for r in await drain(scan) if not r.repeated), ALL)
        self.assertEqual(await self.unread(scan.id), [])

    async def test_collect_all_confirms(self):
        await self.client.collect_all("numbers")
        newest, *_ = await drain(self.client.list_scans(source="numbers"))
        self.assertEqual(await self.unread(newest.scan_id), [])
        for source, budget in [("unproven", None), ("projects", Budget(max_pages=2))]:
            with self.assertRaises(PartialScanError) as caught:
                await self.client.collect_all(source, budget=budget)
            report = caught.exception.report
            self.assertEqual(await self.unread(report.scan_id), [])
            stored = await self.client.open_scan(report.scan_id).report()
            self.assertEqual(report.unread_ref, stored.unread_ref)
            self.assertNotIn("Unconfirmed", report.text)

    async def test_list_parameter(self):
        self.assertEqual(ids(await self.client.collect_all("tagged", {"tags": ("a", "b")})), ALL)
        with self.assertRaisesRegex(errors.InvalidRequestError, "owner"):
            await self.client.scan("tagged", {"owner": ["a", "b"]})
        query = Query(source="tagged", params={"owner": '["a"]'}, list_params=["owner"])
        self.assertEqual(ids(await self.client.collect_all(query, {"owner": '["b"]'})), ALL)

    async def test_report_and_journal(self):
        scan = await self.client.scan("projects")
        await drain(scan)
        report = await scan.report()
        self.assertEqual(report.status.progress.pages, 3)
        self.assertTrue(report.status.exhaustive and report.status.claim and report.text)
        self.assertEqual([entry.status for entry in await drain(scan.journal())], [200] * 3)

    async def test_resume(self):
        scan = await self.one_page()
        budget = await scan.resume(Budget(max_pages=10), purpose="the rest")
        self.assertEqual(budget.max_pages, 10)
        self.assertEqual(ids(await drain(scan)), ALL[10:])
        self.assertTrue(scan.status.exhaustive)

    async def test_resume_inside_the_loop(self):
        scan = await self.client.scan("projects", budget=Budget(max_pages=1))
        seen = []
        async for record in scan:
            seen.append(record)
            if record.id == "3":
                await scan.resume(Budget(max_pages=10), purpose="the rest")
        self.assertEqual(ids(seen), ALL)

    async def test_open_scan(self):
        report = await (await self.one_page()).report()
        rest = self.connect().open_scan(report.scan_id, report.unread_ref)
        await rest.resume(Budget(max_pages=10), purpose="the rest")
        self.assertEqual(ids(await drain(rest)), ALL[10:])
        self.assertEqual(ids(await drain(self.client.open_scan(report.scan_id))), ALL)
        with self.assertRaises(errors.AccessDeniedError):
            await drain(self.connect("APPROVER").open_scan(report.scan_id))

    async def test_cancel(self):
        scan = await self.client.scan("projects")
        self.assertFalse((await scan.try_cancel()).already_stopped)
        self.assertTrue((await scan.try_cancel()).already_stopped)
        self.assertEqual((await scan.cancel()).stop.reason, v1.STOP_REASON_CANCELLED)
        with self.assertRaises(errors.NotResumableError):
            await scan.resume()

    async def test_get_records_takes_any_number_of_ids(self):
        scan = await self.one_page()
        found = await scan.get_records(*map(str, range(150, 0, -1)))
        self.assertEqual(sorted(ids(found.values())), ALL[:10])

    async def test_large_integers(self):
        records = await self.client.collect_all("numbers")
        self.assertEqual(ids(records), BIG)
        self.assertEqual([record.data["value"] for record in records], BIG)

    async def test_lost_connection(self):
        client = self.connect(address=setting("RELAY_ADDRESS"))
        records = await client.collect_all("cut", {"key": uuid.uuid4().hex})
        self.assertEqual(ids(records), ALL)
        self.assertGreaterEqual(records[-1].data["cuts"], 1)

    async def test_iteration_goes_on_after_an_error(self):
        client = self.connect(address=setting("RELAY_ADDRESS"), patience=0)
        scan = await client.scan("cut", {"key": uuid.uuid4().hex})
        seen, failures = [], 0
        while not scan.status.exhaustive and failures < 200:
            try:
                async for record in scan:
                    seen.append(record)
            except errors.UnavailableError:
                failures += 1
                await asyncio.sleep(0.05)
        self.assertEqual(ids(seen), ALL)
        self.assertGreater(failures, 0)

    async def test_list(self):
        started = []
        for _ in range(2):
            started.append((await self.client.scan("slow")).id)
            # Start times are kept to the millisecond.
            await asyncio.sleep(0.01)
        listed = await drain(self.client.list_scans(source="slow", page_size=1))
        self.assertEqual([scan.scan_id for scan in listed[:2]], started[::-1])

    async def test_watch(self):
        scan = await self.client.scan("slow", background=True)
        self.assertTrue((await drain(scan.watch()))[-1].exhaustive)
        with self.assertRaises(errors.ScanNotFoundError):
            await drain(self.client.open_scan("0" * 24).watch())


class Finding(Case):
    async def throttled(self, label=""):
        scan = await self.client.scan("throttling", {"key": uuid.uuid4().hex}, label=label)
        await drain(scan)
        return scan

    async def found(self, **filters):
        return [scan.scan_id for scan in await drain(self.client.list_scans(**filters))]

    async def test_filters(self):
        partial, throttled = await self.one_page(), await self.throttled("found")
        for filters, expected in (
            ({"verdict": v1.VERDICT_PARTIAL}, partial),
            ({"throttled": True}, throttled),
            ({"search": "found"}, throttled),
            ({"search": partial.id, "since": timedelta(hours=1)}, partial),
        ):
            found = await self.found(**filters)
            self.assertEqual({partial.id, throttled.id} & set(found), {expected.id}, filters)
        self.assertEqual(await self.found(since=datetime.now().astimezone() + timedelta(1)), [])

    async def test_counts(self):
        await self.throttled()
        counts = await self.client.count_scans()
        self.assertEqual(counts.all.throttled, len(await self.found(throttled=True)))
        self.assertIn("throttling", [source.source for source in counts.sources])
        self.assertEqual((await self.client.count_scans(since=-timedelta(hours=1))).all.total, 0)

    async def test_journal_filters(self):
        scan = await self.throttled()
        self.assertEqual([e.sequence for e in await drain(scan.journal(failed_only=True))], [2])
        self.assertEqual([e.sequence for e in await drain(scan.journal(from_sequence=3))], [3, 4])


class Errors(Case):
    async def test_typed_by_reason(self):
        with self.assertRaises(errors.SourceNotFoundError):
            await self.client.scan("missing")
        with self.assertRaises(errors.SnapshotUnavailableError):
            await self.client.scan(Query(source="unproven", min_evidence=v1.EVIDENCE_SNAPSHOT))
        with self.assertRaises(errors.InvalidRequestError) as caught:
            await self.client.scan("projects", {"state": "wrong"})
        error = caught.exception
        self.assertEqual((error.code, error.recovery), ("INVALID_ARGUMENT", "FIX_REQUEST"))
        self.assertEqual((error.retryable, error.retry_after), (False, None))

    async def test_retry_delay(self):
        client = self.connect("LIMITED")
        await drain(await client.scan("projects"))
        with self.assertRaises(errors.QuotaExceededError) as caught:
            await client.scan("projects")
        self.assertGreater(caught.exception.retry_after, 0)
        self.assertTrue(caught.exception.retryable)
        result = await AsyncTools(client).call("start_scan", {"source": "projects"})
        self.assertEqual(result["error"], "QUOTA_EXCEEDED")
        self.assertGreater(result["retry_after_seconds"], 0)

    async def test_bad_token(self):
        with self.assertRaises(errors.UnauthenticatedError):
            await self.connect(token="not-the-right-token").list_sources()

    async def test_no_token(self):
        with self.assertRaisesRegex(errors.UnauthenticatedError, "set PAGEWARDEN_TOKEN"):
            await self.connect(token="").list_sources()

    async def test_wrong_connections_say_what_to_do(self):
        self.enterContext(mock.patch.dict(os.environ, PAGEWARDEN_CA_FILE=""))
        for address, tls, advice in (
            (setting("CLOSED_ADDRESS"), False, "pagewarden serve"),
            (setting("PLAIN_ADDRESS"), True, "Pass tls=False"),
            (setting("ADDRESS"), False, "pass tls=True"),
            # gRPC gives the failure of just one of a name's addresses.
            (setting("ADDRESS").replace("localhost", "127.0.0.1"), True, "pass ca_file"),
        ):
            client = self.connect(address=address, tls=tls, ca_file=None, patience=0.2)
            with self.assertRaisesRegex(errors.UnavailableError, advice):
                await client.list_sources()
        with self.assertRaisesRegex(ValueError, 'with no "http://"'):
            self.connect(address="http://" + setting("PLAIN_ADDRESS"))


class Worklists(Case):
    async def sealed(self):
        worklist = await (await self.one_page()).seal(uuid.uuid4().hex)
        return worklist, self.connect("APPROVER").open_worklist(worklist.id)

    async def test_work_through_with_approval(self):
        acted = []

        async def act(item):
            acted.append(item)
            return v1.OUTCOME_DONE

        worklist, review = await self.sealed()
        with self.assertRaises(errors.ApprovalRequiredError):
            await worklist.work_through(act)
        self.assertEqual((await review.approve("ten will do")).approved_by, "approver")
        self.assertEqual((await worklist.work_through(act)).done, 10)
        self.assertEqual((await worklist.work_through(act)).done, 10)
        self.assertEqual(ids(acted), ALL[:10])

    async def test_approval_queue(self):
        async def waiting():
            listed = await drain(self.client.list_worklists(awaits_approval=True, page_size=1))
            return {worklist.worklist_id for worklist in listed} & {first.id, second.id}

        first, review = await self.sealed()
        second, _ = await self.sealed()
        self.assertEqual(await waiting(), {first.id, second.id})
        self.assertFalse((await review.try_approve("ten will do")).already_approved)
        self.assertTrue((await review.try_approve("so they will")).already_approved)
        self.assertEqual(await waiting(), {second.id})

    async def test_failed_action_falls_into_doubt(self):
        async def act(item):
            raise KeyError(item.id)

        worklist, review = await self.sealed()
        await review.approve("ten will do")
        with self.assertRaises(KeyError):
            await worklist.work_through(act, hold=0.1)
        for _ in range(200):
            if (await worklist.get()).counts.in_doubt:
                break
            await asyncio.sleep(0.05)
        self.assertEqual(ids(await drain(worklist.items(v1.ITEM_STATE_IN_DOUBT))), [1])
        item = await review.settle("1", outcome=v1.OUTCOME_FAILED, note="looked")
        self.assertEqual(item.state, v1.ITEM_STATE_RECEIPTED)


class ManyWalks(Case):
    async def hooks(self) -> AsyncScan:
        scan = await self.client.scan("hooks", across=["repos", "orgs"], budget=ROOMY)
        self.assertEqual(names(await drain(scan)), HOOKS)
        return scan

    async def test_sources_show_their_relations(self) -> None:
        repos = next(s for s in await self.client.list_sources() if s.name == "repos")
        self.assertEqual(repos.parents[:], [v1.Relation(source="orgs", params={"org": "/login"})])
        self.assertCountEqual(repos.children, ["hooks", "protections"])

    async def test_denied_child_is_partial_until_resumed(self) -> None:
        bare = v1.Condition(field="_with.protections", op=v1.OPERATOR_EMPTY)
        with self.assertRaises(PartialScanError) as caught:
            await self.client.collect_all(
                Query(source="repos", where=[bare]),
                {"key": uuid.uuid4().hex},
                across=["orgs"],
                with_=["protections"],
                budget=ROOMY,
            )
        report = caught.exception.report
        self.assertEqual(names(caught.exception.records), ["demo", "web"])
        self.assertEqual(report.status.stop.reason, v1.STOP_REASON_INCOMPLETE_COVERAGE)
        self.assertEqual(
            report.status.coverage,
            v1.Coverage(walks=7, exhaustive=6, failed=1, records_undecided=1),
        )
        scan = self.client.open_scan(report.scan_id, report.unread_ref)
        (gap,) = await drain(scan.gaps())
        self.assertEqual((gap.params["repo"], gap.upstream_status), ("vault", 403))
        self.assertEqual(report.gaps[:], [gap])
        self.assertEqual(await drain(scan), [], "reading must not resume the scan")

        await scan.resume()
        self.assertEqual(names(await drain(scan)), ["vault"])
        self.assertTrue(scan.status.exhaustive)
        self.assertEqual(await drain(scan.gaps()), [])

    async def test_collect_all_keeps_repeating_ids(self) -> None:
        records = await self.client.collect_all("hooks", across=("repos", "orgs"), budget=ROOMY)
        self.assertEqual(sorted(f"{r.data['_params']['repo']}-{r.id}" for r in records), HOOKS)

    async def test_each(self) -> None:
        each = {"repo": ["api", "web"]}
        records = await self.client.collect_all("hooks", {"org": "acme"}, each=each)
        self.assertEqual(names(records), ["api-1", "api-2", "web-1", "web-2"])
        with self.assertRaisesRegex(errors.InvalidRequestError, "at least one"):
            await self.client.scan("projects", each={"state": []})

    async def test_bare_string_is_one_name_and_replaces_the_querys(self) -> None:
        query = Query(source="hooks", across=["repos", "orgs"])
        records = await self.client.collect_all(query, across="repos", each={"org": "labs"})
        self.assertEqual(names(records), ["demo-1", "demo-2"])
        self.assertEqual(query, Query(source="hooks", across=["repos", "orgs"]))

    async def test_gaps_past_one_page(self) -> None:
        query = Query(source="unproven", page_size=13)
        scan = await self.client.scan(query, each={"owner": range(101)}, budget=ROOMY)
        await drain(scan)
        owners = [int(gap.params["owner"]) for gap in await drain(scan.gaps())]
        self.assertCountEqual(owners, range(101))

    async def test_lookup_never_merges_walks(self) -> None:
        scan = await self.hooks()
        self.assertEqual(names(await scan.find_records("1", "1")), HOOKS[::2])
        with self.assertRaises(errors.AmbiguousIdError):
            await scan.get_records("1")
        found = await scan.get_records("1", "2", params={"repo": "web"})
        self.assertEqual(names(found.values()), ["web-1", "web-2"])

    async def test_one_worklist_for_repeating_ids(self) -> None:
        acted = []

        async def act(item: v1.Item) -> v1.Outcome.ValueType:
            acted.append(item)
            return v1.OUTCOME_DONE

        worklist = await (await self.hooks()).seal(uuid.uuid4().hex)
        self.assertEqual((await worklist.work_through(act)).done, 8)
        self.assertEqual(sorted(f"{item.params['repo']}-{item.id}" for item in acted), HOOKS)
        self.assertEqual(len({item.idempotency_key for item in acted}), 8)

    async def test_settle_by_params(self) -> None:
        worklist = await (await self.hooks()).seal(uuid.uuid4().hex)
        await worklist.claim(8, hold=0.1)
        for _ in range(200):
            if (await worklist.get()).counts.in_doubt == 8:
                break
            await asyncio.sleep(0.05)
        review = self.connect("APPROVER").open_worklist(worklist.id)
        with self.assertRaises(errors.InvalidRequestError):
            await review.settle("1", outcome=v1.OUTCOME_DONE, note="looked")
        await review.settle("1", outcome=v1.OUTCOME_DONE, note="looked", params={"repo": "web"})
        (item,) = await drain(worklist.items(v1.ITEM_STATE_RECEIPTED))
        self.assertEqual((item.id, item.params["repo"]), ("1", "web"))


class Asking(Case):
    async def test_sql_scans_a_source(self):
        answer = await self.client.sql("select state, count(*) n from projects group by 1")
        self.assertEqual(answer.rows, [{"state": "active", "n": 20}, {"state": "archived", "n": 5}])
        self.assertEqual((answer.columns, answer.exhaustive), (["state", "n"], True))
        self.assertEqual([table.records for table in answer.tables], [25])

    async def test_tables_are_scans_or_queries(self):
        scan = await self.client.scan("projects", {"state": "archived"}, background=True)
        tables = {"old": scan.id, "repos": Query(source="repos", across=["orgs"])}
        statement = "select (select count(*) from old) a, count(*) b from repos"
        answer = await self.client.sql(statement, tables, budget=ROOMY)
        self.assertEqual(answer.rows, [{"a": 5, "b": 4}])

    async def test_long_answer_is_read_whole(self):
        statement = "select a.id from projects a, projects b, projects c where c.id < 5 order by 1"
        answer = await self.client.sql(statement)
        self.assertEqual([row["id"] for row in answer.rows], sorted(ALL * 100))

    async def test_large_integers(self):
        answer = await self.client.sql("select value from numbers")
        self.assertEqual([int(row["value"]) for row in answer.rows], BIG)

    async def test_partial_table_raises(self):
        for source, budget, count in [
            ("projects", Budget(max_pages=1), 10),
            ("unproven", None, 25),
        ]:
            with self.assertRaises(PartialAnswerError) as caught:
                await self.client.sql(f"select count(*) n from {source}", budget=budget)
            answer = caught.exception.answer
            self.assertEqual((answer.rows, answer.exhaustive), ([{"n": count}], False))
            self.assertEqual(str(caught.exception), answer.claim)

    async def test_bad_statement(self):
        with self.assertRaisesRegex(errors.InvalidRequestError, "colour"):
            await self.client.sql("select colour from projects")

    async def test_diff_by_label(self):
        label = uuid.uuid4().hex
        for keep in (60, timedelta(days=2)):
            await self.client.collect_all("projects", label=label, keep=keep)
        same = await self.client.diff(f"{label}~1", label)
        self.assertEqual((same.rows, same.changes.unchanged), ([], 25))

        with self.assertRaises(PartialAnswerError) as caught:
            await self.client.diff(label, (await self.one_page()).id)
        rows = caught.exception.answer.rows
        self.assertEqual([row["change"] for row in rows], ["maybe_removed"] * 15)

    async def test_keep_has_a_ceiling(self):
        with self.assertRaisesRegex(errors.InvalidRequestError, "keep"):
            await self.client.scan("projects", keep=timedelta(days=3000))

    async def test_search_and_describe(self):
        self.assertEqual([s.name for s in await self.client.list_sources("HOOKS")], ["hooks"])
        described = await self.client.describe_source("repos", {"org": "acme"})
        self.assertIn(v1.FieldInfo(name="id", types=["integer"]), described.fields)


class EndUsers(Case):
    def user(self, n):
        return self.client.for_end_user(f"user-{n}", {"personal": f"token-{n}"})

    async def test_each_users_token_goes_upstream(self):
        for n in (1, 2):
            async with self.user(n) as user:
                self.assertEqual([r.id for r in await user.collect_all("personal")], [f"token-{n}"])
        for tokenless in (self.client, self.user(1).for_end_user("user-1")):
            with self.assertRaises(errors.PagewardenError):
                await tokenless.collect_all("personal")

    async def test_scans_and_labels_are_the_users_own(self):
        scan = await self.user(1).scan("personal", label="mine", background=True)
        self.assertTrue((await drain(scan.watch()))[-1].exhaustive)
        self.assertEqual((await self.user(1).open_scan("mine").report()).end_user, "user-1")
        for name in (scan.id, "mine"):
            with self.assertRaises(errors.ScanNotFoundError):
                await self.user(2).open_scan(name).report()

    async def test_tools_carry_the_user(self):
        result = await AsyncTools(self.user(1)).call("sql", {"sql": "select id from personal"})
        self.assertEqual(result["rows"], [{"id": "token-1"}])
        result = await AsyncTools(self.user(2)).call(
            "report", {"scan_id": result["tables"]["personal"]}
        )
        self.assertEqual(result["error"], "SCAN_NOT_FOUND")


class ModelTools(Case):
    async def call(self, name, max_bytes=20_000, **arguments):
        tools = AsyncTools(self.client, max_bytes=max_bytes)
        result = json.loads(json.dumps(await tools.call(name, json.dumps(arguments))))
        self.assertEqual(
            next(iter(result)), "sources" if name == "list_sources" else "claim", result
        )
        return result

    async def test_definitions_are_the_services(self):
        rpc = self.client.connection
        listed = await rpc.call(rpc.scans.ListTools, v1.ListToolsRequest())
        expected = [
            {"name": t["name"], "description": t["description"], "input_schema": t["inputSchema"]}
            for t in json.loads(listed.tools_json)
        ]
        tools = AsyncTools(self.client)
        self.assertEqual(tools.definitions, expected, "run dev.sh generate")
        self.assertEqual(tools.instructions, listed.instructions)

    async def test_list_sources(self):
        sources = {s["name"]: s for s in (await self.call("list_sources", 20))["sources"]}
        projects = sources["projects"]
        self.assertEqual(projects["consistency"], "CONSISTENCY_STABLE")
        self.assertEqual((projects["default_page_size"], projects["max_page_size"]), (10, 100))
        self.assertTrue(projects["ceiling"]["max_pages"] and projects["default_budget"])
        (found,) = (await self.call("list_sources", search="numbers"))["sources"]
        self.assertEqual(found["name"], "numbers")

    async def test_takes_what_mcp_takes(self):
        count = [{"function": "count"}]
        result = await self.call("start_scan", source="projects", all=True, aggregates=count)
        self.assertEqual(result["aggregates"][0]["value"], 25)
        tables = {"p": result["scan_id"]}
        answer = await self.call("sql", sql="select max(id) top from p", tables=tables)
        self.assertEqual((answer["rows"], answer["exhaustive"]), ([{"top": 25}], True))

    async def test_long_answer_is_paged(self):
        result = await self.call("sql", 100, sql="select id from unproven order by id")
        rows = result["rows"]
        while "next_ref" in result:
            result = await self.call("next_page", 100, ref=result["next_ref"])
            rows += result["records"]
            self.assertFalse(result["exhaustive"])
        self.assertEqual([row["id"] for row in rows], ALL)

    async def test_every_result_of_a_partial_scan_has_its_stop(self):
        first = await self.call("start_scan", 300, source="projects", budget={"max_pages": 1})
        for result in (
            first,
            await self.call("next_page", ref=first["next_ref"]),
            await self.call("report", scan_id=first["scan_id"]),
            await self.call("get_records", scan_id=first["scan_id"], ids=[1]),
        ):
            self.assertEqual(result["stop"]["reason"], "STOP_REASON_PAGE_LIMIT_EXCEEDED")

    async def test_groups_are_never_cut(self):
        by_name = [{"function": "AGGREGATE_FUNCTION_COUNT", "group_by": "name"}]
        result = await self.call(
            "start_scan", 50, source="projects", aggregates=by_name, aggregates_only=True
        )
        (aggregate,) = result["aggregates"]
        self.assertEqual((aggregate["group_by"], len(aggregate["groups"])), ("name", 25))
        self.assertNotIn("_cut", aggregate)

    async def test_error_has_reason_message_and_recovery(self):
        result = await AsyncTools(self.client).call("start_scan", {"source": "missing"})
        self.assertEqual(next(iter(result)), "error")
        self.assertEqual((result["error"], result["recovery"]), ("SOURCE_NOT_FOUND", "FIX_REQUEST"))
        self.assertIn("missing", result["message"])
        stranger = AsyncTools(self.connect(token="not-the-right-token"))
        self.assertEqual((await stranger.call("list_sources"))["error"], "UNAUTHENTICATED")

    async def test_lost_connection_starts_one_scan(self):
        client, purpose = self.connect(address=setting("RELAY_ADDRESS")), uuid.uuid4().hex
        arguments = {"source": "cut", "params": {"key": purpose}, "purpose": purpose}
        result = await AsyncTools(client).call("start_scan", arguments)
        self.assertEqual([record["id"] for record in result["records"]], ALL)
        scans = await drain(client.list_scans(source="cut"))
        self.assertEqual([scan.purpose for scan in scans].count(purpose), 1)

    async def test_pages(self):
        result = await self.call("start_scan", 300, source="projects")
        records = result["records"]
        self.assertLess(len(records), 10)
        while "next_ref" in result:
            result = await self.call("next_page", 300, ref=result["next_ref"])
            records += result["records"]
        self.assertEqual([record["id"] for record in records], ALL)
        self.assertTrue(result["exhaustive"])

    async def test_partial_then_resume(self):
        first = await self.call("start_scan", source="projects", budget={"max_pages": 1})
        self.assertEqual((first["exhaustive"], first["stop"]["resumable"]), (False, True))
        scan_id = first["scan_id"]
        self.assertIn("partial", (await self.call("report", scan_id=scan_id))["text"].lower())
        self.assertRegex(first["next"], "larger budget.*resume_ref as ref")
        more = {"budget": {"max_pages": 5}, "purpose": "more"}
        rest = await self.call("resume_scan", scan_id=scan_id, ref=first["resume_ref"], **more)
        self.assertEqual([record["id"] for record in first["records"] + rest["records"]], ALL)
        self.assertNotIn("repeated_records", rest)

    async def test_resume_without_a_ref_repeats_and_says_so(self):
        first = await self.call("start_scan", source="projects", budget={"max_pages": 1})
        more = {"budget": {"max_pages": 5}, "purpose": "more"}
        rest = await self.call("resume_scan", scan_id=first["scan_id"], **more)
        self.assertEqual([record["id"] for record in rest["records"]], ALL)
        self.assertEqual(rest["repeated_records"], 10)
        self.assertIn("first 10 records", rest["next"])

    async def test_resume_of_an_ended_scan_gives_the_unread_records(self):
        complete = await self.call("start_scan", source="projects")
        cancelled = await self.call("start_scan", source="projects", budget={"max_pages": 1})
        await self.client.open_scan(cancelled["scan_id"]).cancel()
        for lost in (complete, cancelled):
            again = await self.call("resume_scan", scan_id=lost["scan_id"])
            self.assertEqual(again["records"], lost["records"])
            self.assertEqual(again["exhaustive"], lost is complete)

    async def test_resume_is_refused(self):
        tools = AsyncTools(self.client)
        stopped = await self.call("start_scan", source="projects", budget={"max_pages": 1})
        scan = await self.one_page()
        await scan.cancel()
        for arguments, error in [
            ({"scan_id": stopped["scan_id"]}, "NOT_RESUMABLE"),
            ({"scan_id": scan.id}, "NOT_RESUMABLE"),
            ({"scan_id": scan.id, "ref": stopped["resume_ref"]}, "INVALID_REF"),
        ]:
            self.assertEqual((await tools.call("resume_scan", arguments))["error"], error)

    async def test_list_parameter(self):
        result = await self.call("start_scan", source="tagged", params={"tags": ["a"], "owner": 7})
        self.assertTrue(result["exhaustive"])

    async def test_incomplete_aggregate(self):
        aggregates = [
            {"function": "AGGREGATE_FUNCTION_SUM", "field": field} for field in ("name", "id")
        ]
        result = await self.call("start_scan", source="projects", aggregates=aggregates)
        for shown in (result, await self.call("report", scan_id=result["scan_id"])):
            names, numbers = shown["aggregates"]
            self.assertIs(names["incomplete"], True)
            self.assertTrue(names["reason"])
            self.assertEqual(numbers, numbers | aggregates[1] | {"value": sum(ALL)})
            self.assertNotIn("incomplete", numbers)

    async def test_count_by_state(self):
        result = await self.call(
            "start_scan",
            source="projects",
            where=[{"field": "id", "op": "OPERATOR_LE", "values": ["20"]}],
            aggregates=[{"function": "AGGREGATE_FUNCTION_COUNT", "group_by": "state"}],
            aggregates_only=True,
        )
        self.assertEqual(result["aggregates"][0]["groups"], {"active": 16, "archived": 4})

    async def test_get_records(self):
        scan_id = (await self.call("start_scan", source="numbers"))["scan_id"]
        result = await self.call("get_records", 80, scan_id=scan_id, ids=[*map(str, BIG), "7"])
        self.assertEqual(result["records"], [{"id": BIG[0], "value": BIG[0]}])
        self.assertEqual(result["ids_to_ask_for_again"], [str(n) for n in BIG[1:]])
        self.assertEqual(result["ids_not_kept_by_this_scan"], ["7"])

    async def test_denied_child_then_resume(self) -> None:
        first = await self.call(
            "start_scan",
            source="repos",
            params={"key": uuid.uuid4().hex},
            across=["orgs"],
            where=[{"field": "_with.protections", "op": "OPERATOR_EMPTY"}],
            budget={"max_pages": 50},
            **{"with": ["protections"]},
        )
        self.assertCountEqual([record["name"] for record in first["records"]], ["demo", "web"])
        self.assertEqual((first["exhaustive"], first["coverage"]["failed"]), (False, 1))
        self.assertIn("list_gaps", first["next"])
        (gap,) = (await self.call("list_gaps", scan_id=first["scan_id"]))["gaps"]
        self.assertEqual(gap["params"]["repo"], "vault")
        rest = await self.call("resume_scan", scan_id=first["scan_id"], ref=first["resume_ref"])
        self.assertEqual([record["name"] for record in rest["records"]], ["vault"])
        self.assertTrue(rest["exhaustive"])

    async def test_gaps_come_in_pages_that_fit(self) -> None:
        arguments = {"each": {"owner": ["a", "b", "c"]}, "budget": {"max_pages": 50}}
        result = await self.call("start_scan", source="unproven", **arguments)
        asking = {"scan_id": result["scan_id"]}
        while "next_ref" in result:
            result = await self.call("next_page", ref=result["next_ref"])
        owners = []
        for _ in range(3):
            result = await self.call("list_gaps", 100, **asking)
            (gap,) = result["gaps"]
            self.assertEqual(gap["reason"], "UNPROVEN")
            owners.append(gap["params"]["owner"])
            asking["page_token"] = result.get("page_token")
        self.assertEqual((sorted(owners), asking["page_token"]), (["a", "b", "c"], None))

    async def test_get_records_of_one_walk(self) -> None:
        arguments = {"params": {"org": "acme"}, "each": {"repo": ["api", "web", "vault"]}}
        scan_id = (await self.call("start_scan", source="hooks", **arguments))["scan_id"]
        crowded = await self.call("get_records", 100, scan_id=scan_id, ids=["1"])
        self.assertEqual(crowded["ids_to_ask_for_again"], ["1"])
        self.assertIn("params", crowded["next"])
        one = await self.call("get_records", scan_id=scan_id, ids=["1"], params={"repo": "web"})
        self.assertEqual([record["name"] for record in one["records"]], ["web-1"])

    async def test_large_record_is_cut_visibly(self):
        result = await self.call("start_scan", 20, source="projects")
        self.assertEqual(list(result["records"][0]), ["cut", "id", "start"])

    async def test_forgives_nulls_and_numbers(self):
        where = [{"field": "id", "op": "OPERATOR_EQ", "values": [BIG[1]]}]
        arguments = {"source": "numbers", "where": where, "budget": None}
        result = await AsyncTools(self.client).call("start_scan", arguments)
        self.assertEqual(result["records"], [{"id": BIG[1], "value": BIG[1]}])

    async def test_forgives_loose_values_at_any_depth(self):
        arguments = {
            "source": "tagged",
            "params": {"owner": {"id": 7}, "tags": None},
            "where": [{"field": "id", "op": "OPERATOR_LE", "values": [2], "negate": None}],
            "budget": {"max_pages": "5", "max_records": 99.0, "max_duration": "30.5s"},
            "unknown": None,
        }
        tools = AsyncTools(self.client)
        for form in (arguments, json.dumps(arguments)):
            result = await tools.call("start_scan", form)
            self.assertEqual([record["id"] for record in result["records"]], [1, 2])
        for nothing in (None, "", "{}"):
            self.assertIn("sources", await tools.call("list_sources", nothing))

    async def test_parallel_reaches_the_service(self):
        arguments = {"source": "projects", "parallel": True}
        result = await AsyncTools(self.client).call("start_scan", arguments)
        self.assertEqual(result["error"], "INVALID_REQUEST")
        self.assertRegex(result["message"], "parallel.*split")

    async def test_mistakes_are_results(self):
        tools = AsyncTools(self.client)
        for name, arguments in [
            ("read", {}),
            ("next_page", {}),
            ("next_page", "{"),
            ("next_page", "[]"),
            ("next_page", {"ref": "\ud800"}),
            ("start_scan", {"source": "projects", "max_pages": 1}),
            ("start_scan", {"source": "projects", "fields": {"id": 1}}),
            ("start_scan", {"source": object()}),
            ("start_scan", "[" * 100_000),
            ("\ud800", {}),
            (None, {}),
            ("start_scan", {"source": "projects", "each": {"state": "active"}}),
            ("start_scan", {"source": "projects", "across": ["orgs"]}),
            ("start_scan", {"source": "tagged", "params": {"owner": ["a"]}}),
            ("start_scan", {"source": "projects", "budget": {"max_pages": 2**40}}),
            ("start_scan", {"source": "projects", "budget": {"max_duration": "soon"}}),
            ("start_scan", {"source": "projects", "where": [{"field": "id", "op": "=="}]}),
        ]:
            with self.subTest(name=name, arguments=arguments):
                self.assertEqual((await tools.call(name, arguments))["error"], "INVALID_REQUEST")
        missing = await tools.call("start_scan", {"source": "missing"})
        self.assertEqual(missing["error"], "SOURCE_NOT_FOUND")
