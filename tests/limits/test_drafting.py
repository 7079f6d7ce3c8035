"""The limit on `probe` in docs/drafting.md, and input without bounds for `probe` and `import`."""

import itertools
import tempfile
import unittest

from support import RawUpstream, compression_bomb, endless, head, page, response, run_command


class Probe(unittest.TestCase):
    def probe(self, answer):
        with RawUpstream() as upstream:
            upstream.answer = answer
            return run_command("probe", f"{upstream.url}/items"), len(upstream.paths)

    def test_it_sends_at_most_20_requests(self):
        requests = itertools.count(1)

        def answer(path):
            # Every guess costs three redirects, and none moves the list.
            if (number := next(requests)) % 4:
                return response("", 307, Location=f"/moved-{number}?{path.partition('?')[2]}")
            return page([{"id": n} for n in range(20)], next_cursor="abc", has_more=True)

        result, sent = self.probe(answer)
        self.assertEqual(result.returncode, 3, result.stderr)
        # It keeps the last few for finding the cap on the page size.
        self.assertIn(sent, range(17, 21))

    def test_responses_without_bounds(self):
        for name, answer, saying in [
            ("bomb", lambda _: compression_bomb(), "large|16"),
            ("body", lambda _: endless(head(), b" " * 65_536), "large|16"),
            ("headers", lambda _: endless(b"HTTP/1.1 200 OK\r\n", b"X: y\r\n" * 1000), "header"),
            ("nesting", lambda _: response("[" * 1_000_000 + "]" * 1_000_000), "nest|deep"),
            ("redirects", lambda path: response("", 307, Location=f"{path}x"), "3 redirects"),
        ]:
            with self.subTest(name):
                result, _ = self.probe(answer)
                self.assertEqual(result.returncode, 1, result.stderr)
                self.assertRegex(result.stderr, saying)


class Import(unittest.TestCase):
    def assertRefused(self, path, saying):
        result = run_command("import", path)
        self.assertIn(result.returncode, (1, 2), result.stderr)
        self.assertRegex(result.stderr, saying)

    def test_an_endless_file(self):
        self.assertRefused("/dev/zero", "100 MB|100,?000,?000")

    def test_deep_nesting_and_aliases(self):
        deep = "[" * 100_000 + "]" * 100_000
        levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(12))
        for text, saying in [
            (f'{{"openapi": "3.0.0", "paths": {deep}}}', ":1: "),
            (f"openapi: 3.0.0\npaths: {deep}", ":2: "),
            (f"openapi: 3.0.0\na0: &a0 x\n{levels}", "alias"),
        ]:
            with self.subTest(text[:30]), tempfile.NamedTemporaryFile("w") as file:
                file.write(text)
                file.flush()
                self.assertRefused(file.name, saying)


if __name__ == "__main__":
    unittest.main()
