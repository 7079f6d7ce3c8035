"""`pagewarden probe`: what it drafts reads the collection, and it keeps within its bounds."""

import base64
import functools
import itertools
import re
import unittest

import apis
from apis import COUNT, IDS, RECORDS, ApiCase, Response
from commands import settings

SECRET = "s3cr3t-Zq81xLm4Vt7"


class ProbeCase(ApiCase):
    def probe(self, server, *words, path="/v1/items", codes=(0,)):
        """Probes, and checks what must hold for any API."""
        done = self.pagewarden("probe", server.url + path, "--name", "items", *words, codes=codes)
        self.assertLessEqual(len(server.requests), 20)
        self.assertEqual({request.method for request in server.requests}, {"GET"})
        self.assertNotRegex(settings(done.stdout), r"consistency: *\"?stable")
        self.assertNotIn(SECRET, done.stdout + done.stderr)
        if done.returncode in (1, 2):
            self.assertEqual(done.stdout, "")
        return done

    def proved(self, answer, *words, **options):
        """The settings of a proved draft, once it has read the whole collection."""
        draft = self.probe(self.api(answer), *words, **options).stdout
        self.assertReadWhole(self.scan_draft(draft), IDS, "id")
        return settings(draft)

    def assertSets(self, draft, key, value):
        self.assertRegex(draft, rf"\b{key}: *\"?{re.escape(str(value))}\"?\s*([,}}#\n]|$)")


class Styles(ProbeCase):
    def test_cursor(self):
        self.assertSets(self.proved(apis.by_cursor), "style", "cursor")

    def test_page_token_that_is_absent_at_the_end(self):
        self.assertSets(self.proved(apis.by_page_token), "style", "cursor")

    def test_nested_cursor_beside_another_array(self):
        self.assertSets(self.proved(apis.by_nested_cursor), "records", "/members")

    def test_link_header(self):
        self.assertSets(self.proved(apis.by_link), "style", "link")

    def test_next_url_and_total(self):
        draft = self.proved(apis.by_url)
        self.assertSets(draft, "style", "url")
        self.assertSets(draft, "total", "/count")

    def test_keyset_and_flag(self):
        draft = self.proved(apis.by_keyset)
        self.assertSets(draft, "style", "keyset")
        self.assertSets(draft, "has_more", "/has_more")

    def test_offset(self):
        self.assertSets(self.proved(apis.by_offset), "style", "offset")

    def test_pages_from_one(self):
        self.assertSets(self.proved(apis.by_page), "style", "page")

    def test_pages_from_zero(self):
        self.assertSets(self.proved(functools.partial(apis.by_page, first=0)), "start", 0)

    def test_silent_cap(self):
        self.assertSets(self.proved(functools.partial(apis.by_page, cap=30)), "max", 30)

    def test_size_over_the_cap_is_rejected(self):
        def answer(request):
            if apis.number(request, "limit", 0) > 50:
                return Response({"message": "limit is too large"}, 400)
            return apis.by_cursor(request)

        self.proved(answer)

    def test_size_parameter_is_ignored(self):
        def answer(request):
            request.query.pop("limit", None)
            return apis.by_cursor(request)

        self.assertNotRegex(self.proved(answer), r"to: *\"?limit")

    def test_unknown_parameters_are_rejected(self):
        self.proved(apis.strict(apis.by_cursor, "cursor", "limit"))
        self.proved(apis.strict(apis.by_offset, "offset", "limit"))
        self.proved(apis.strict(apis.by_page, "page", "per_page"))

    def test_count_of_the_page_is_not_the_total(self):
        def answer(request):
            body = apis.by_cursor(request).body
            return Response(body | {"count": len(body["data"])})

        self.assertNotRegex(self.proved(answer), r"total: *\"?/count")

    def test_filter_in_the_url_is_kept(self):
        def answer(request):
            if request.query.get("q") != "a b&c: #d":
                return Response({"data": [], "next_cursor": None})
            return apis.by_cursor(request)

        self.proved(answer, path="/v1/items?q=a%20b%26c%3A%20%23d")

    def test_url_of_a_later_page_still_drafts_the_whole(self):
        self.proved(apis.by_page, path="/v1/items?page=3&per_page=10")
        self.proved(apis.by_url, path="/v1/items?offset=40")

    def test_id_is_a_field_that_is_unique(self):
        def answer(request):
            body = apis.by_cursor(request).body
            rows = [{"name": "same", "uuid": f"u-{row['id']}"} for row in body["data"]]
            return Response(body | {"data": rows})

        scan = self.scan_draft(self.probe(self.api(answer)).stdout)
        self.assertReadWhole(scan, [f"u-{number}" for number in IDS], "uuid")

    def test_odd_field_names(self):
        def answer(request):
            body = apis.by_cursor(request).body
            return Response({'a/b~c: "d"\n#e': body["data"], "next_cursor": body["next_cursor"]})

        self.proved(answer)

    def test_name_comes_from_the_path(self):
        draft = self.pagewarden("probe", self.api(apis.by_cursor).url + "/v1/widgets").stdout
        self.assertEqual(list(self.sources(draft)), ["widgets"])


class Unprovable(ProbeCase):
    def assertNoFalseAll(self, answer):
        """The API shows only a part, so no scan of the draft may be exhaustive."""
        draft = self.probe(self.api(answer), codes=(3,)).stdout
        for words in ((), ("--verify",)):
            scan = self.scan_draft(draft, *words)
            self.assertLess(len(scan.records), COUNT)
            self.assertFalse(scan.status["exhaustive"], f"{words}\n{draft}\n{scan.report['text']}")

    def test_every_parameter_is_ignored(self):
        self.assertNoFalseAll(lambda _: Response(RECORDS[:20]))

    def test_only_the_size_is_known_and_it_is_capped(self):
        self.assertNoFalseAll(lambda request: Response(apis.window(request, 0)[0]))

    def test_token_goes_to_a_parameter_that_cannot_be_guessed(self):
        def answer(request):
            page, following = apis.window(request, apis.position(request, "zq"))
            return Response({"data": page, "next_cursor": apis.token(following)})

        self.assertNoFalseAll(answer)

    def test_token_has_a_name_that_cannot_be_guessed(self):
        def answer(request):
            page, following = apis.window(request, apis.position(request, "zq"))
            return Response({"data": page, "wv": apis.token(following)})

        self.assertNoFalseAll(answer)

    def test_total_says_that_there_is_more(self):
        self.assertNoFalseAll(lambda _: Response({"items": RECORDS[:20], "total": COUNT}))

    def test_flag_says_that_there_is_more(self):
        self.assertNoFalseAll(lambda _: Response({"items": RECORDS[:20], "has_more": True}))

    def test_new_records_at_each_request_prove_no_parameter(self):
        numbers = itertools.count()
        server = self.api(lambda _: Response([{"id": next(numbers)} for _ in range(20)]))
        self.probe(server, codes=(1, 3))

    def test_empty_collection(self):
        self.probe(self.api(lambda _: Response({"data": []})), codes=(1, 3))


class Secrets(ProbeCase):
    def guarded(self, is_allowed):
        """An API that repeats the request's query in its links, as some do."""
        return self.api(
            lambda request: apis.by_link(request) if is_allowed(request) else Response({}, 401)
        )

    def assertWorksWith(self, server, *words, **options):
        draft = self.probe(server, *words, **options).stdout
        for name in re.findall(r"\benv: *\"?(\w+)", settings(draft)):
            self.env[name] = SECRET
        self.assertReadWhole(self.scan_draft(draft), IDS, "id")
        return draft

    def test_bearer(self):
        self.env["KEY"] = SECRET
        for words in (
            ("--bearer-env", "KEY"),
            ("--bearer-file", self.file("key", SECRET + "\n")),
            ("-H", f"Authorization: Bearer {SECRET}"),
        ):
            with self.subTest(words[0]):
                self.assertWorksWith(self.guarded(lambda r: r.bearer == SECRET), *words)

    def test_header(self):
        self.env["KEY"] = SECRET
        for words in (("--header-env", "X-Api-Key=KEY"), ("-H", f"X-Api-Key: {SECRET}")):
            with self.subTest(words[0]):
                server = self.guarded(lambda r: r.headers["X-Api-Key"] == SECRET)
                self.assertWorksWith(server, *words)

    def test_query(self):
        self.env["KEY"] = SECRET
        server = self.guarded(lambda r: r.query.get("api_key") == SECRET)
        self.assertWorksWith(server, "--query-env", "api_key=KEY")

    def test_query_in_the_url(self):
        server = self.guarded(lambda r: r.query.get("access_token") == SECRET)
        self.assertWorksWith(server, path=f"/v1/items?access_token={SECRET}")

    def test_basic(self):
        self.env["KEY"] = SECRET
        encoded = base64.b64encode(f"ann:{SECRET}".encode()).decode()
        server = self.guarded(lambda r: r.headers["Authorization"] == f"Basic {encoded}")
        self.assertNotIn(encoded, self.assertWorksWith(server, "--basic-env", "ann=KEY"))

    def test_password_in_the_url(self):
        url = self.api(apis.by_link).url.replace("//", f"//ann:{SECRET}@")
        done = self.pagewarden("probe", f"{url}/items", codes=(0, 2))
        self.assertNotIn(SECRET, done.stdout + done.stderr)

    def test_two_credentials(self):
        words = ("-H", f"Authorization: Bearer {SECRET}", "-H", f"Cookie: session={SECRET}")
        url = f"{self.api(apis.by_link).url}/items?api_key={SECRET}"
        done = self.pagewarden("probe", url, *words, codes=(0, 2))
        self.assertNotIn(SECRET, done.stdout + done.stderr)

    def test_plain_header_is_kept(self):
        server = self.guarded(lambda r: r.headers["X-Api-Version"] == "2024-01-01")
        self.assertIn("2024-01-01", self.assertWorksWith(server, "-H", "X-Api-Version: 2024-01-01"))

    def test_error_that_repeats_the_secret(self):
        self.env["KEY"] = SECRET
        for words in (("--bearer-env", "KEY"), ("-H", f"Authorization: Bearer {SECRET}")):
            server = self.api(lambda r: Response({"message": f"bad token {r.bearer}"}, 401))
            self.assertIn("401", self.probe(server, *words, codes=(1,)).stderr)

    def test_unset_variable_is_named(self):
        server = self.api(apis.by_link)
        done = self.pagewarden("probe", server.url, "--bearer-env", "NOT_SET", codes=(1, 2))
        self.assertIn("NOT_SET", done.stderr)
        self.assertEqual(server.requests, [])


class Bounds(ProbeCase):
    def test_no_request_to_another_origin(self):
        other = self.api(apis.by_url)
        elsewhere = f"{other.url}/v1/items?offset=20"
        for name, response in {
            "link": Response(RECORDS[:20], headers={"Link": f'<{elsewhere}>; rel="next"'}),
            "url": Response({"results": RECORDS[:20], "next": elsewhere}),
            "redirect": Response({}, 302, {"Location": elsewhere}),
        }.items():
            with self.subTest(name):
                self.probe(self.api(lambda _, response=response: response), codes=(1, 3))
                self.assertEqual(other.requests, [])

    def test_redirects_count_towards_the_bound(self):
        def answer(request):
            if request.path.endswith("/"):
                return Response(RECORDS[:20])
            location = apis.url_with(request).replace("?", "/?")
            return Response({}, 301, {"Location": location})

        self.probe(self.api(answer), codes=(3,))

    def test_redirect_loop(self):
        self.probe(self.api(lambda r: Response({}, 302, {"Location": r.path})), codes=(1,))

    def test_what_is_no_list_is_refused(self):
        for name, response in {
            "html": Response(b"<!doctype html><p>Sign in", headers={"Content-Type": "text/html"}),
            "object": Response({"id": 1, "name": "one"}),
            "truncated": Response(b'[{"id": 1}, {"id"'),
            "missing": Response({"message": "no such route"}, 404),
        }.items():
            with self.subTest(name):
                done = self.probe(self.api(lambda _, response=response: response), codes=(1,))
                self.assertNotEqual(done.stderr, "")

    def test_wrong_calls(self):
        url = self.api(apis.by_link).url
        for words in ((), ("no url",), (url, "-H", "no colon"), (url, "--query-env", "no-equals")):
            with self.subTest(words):
                self.assertEqual(self.pagewarden("probe", *words, codes=(2,)).stdout, "")


if __name__ == "__main__":
    unittest.main()
