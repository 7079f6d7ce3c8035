"""`pagewarden import`: the drafts load and read their collections; a bad file is refused."""

import json
import unittest

import apis
from apis import IDS, RECORDS, ApiCase, Response
from commands import comments, counts, settings

ITEM = {"type": "object", "properties": {"id": {"type": "integer"}, "name": {"type": "string"}}}
ITEMS = {"type": "array", "items": ITEM}
TEXT = {"type": "string"}
INTEGER = {"type": "integer"}

OPENAPI_YAML = """\
openapi: 3.0.3
info: {title: Shop, version: 1.0}
servers:
  - url: URL/{version}
    variables: {version: {default: v1}}
paths:
  /orgs/{org}/items:
    parameters:
      - {name: org, in: path, required: true, schema: {type: string}}
    get:
      operationId: listItems
      summary: Items of an organisation
      parameters:
        - $ref: '#/components/parameters/Limit'
        - {name: cursor, in: query, schema: &text {type: string}}
        - name: state
          in: query
          description: |
            Only items
            in this state
          schema: {type: string, enum: [open, closed]}
      responses:
        200:
          description: A page
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Page'
                  - properties:
                      data: {type: array, items: {$ref: '#/components/schemas/Item'}}
    post:
      operationId: createItem
      responses: {201: {description: Made}}
  /status:
    get:
      operationId: getStatus
      responses:
        200:
          description: One object
          content: {application/json: {schema: {$ref: '#/components/schemas/Item'}}}
components:
  parameters:
    Limit: {name: limit, in: query, schema: {type: integer, maximum: 40}}
  schemas:
    Page: {type: object, properties: {next_cursor: *text}}
    Item: {type: object, properties: {id: {type: integer}, name: *text}}
"""

SWAGGER_YAML = """\
swagger: "2.0"
info: {title: Shop, version: "1"}
schemes: [http]
host: HOST
basePath: /v1
paths:
  /items:
    get:
      operationId: listItems
      parameters:
        - {name: page, in: query, type: integer}
        - {name: per_page, in: query, type: integer}
        - {name: tags, in: query, type: array, items: {type: string}, collectionFormat: csv}
      responses:
        "200": {$ref: "#/responses/Items"}
responses:
  Items: {description: A page, schema: {type: array, items: {$ref: "#/definitions/Item"}}}
definitions:
  Item: {type: object, properties: {id: {type: integer}}}
"""


def query(name, schema=INTEGER, **more):
    return {"name": name, "in": "query", "schema": schema, **more}


def envelope(**properties):
    return {"type": "object", "properties": properties}


def operation(schema=ITEMS, parameters=None, name="listItems", **more):
    response = {"description": "A page", "content": {"application/json": {"schema": schema}}}
    parameters = [query("page"), query("per_page")] if parameters is None else parameters
    get = {"parameters": parameters, "responses": {"200": response}, **more}
    return {"get": get | ({"operationId": name} if name else {})}


def openapi(paths, **schemas):
    info = {"title": "Shop", "version": "1"}
    return {"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": schemas}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


class ImportCase(ApiCase):
    def imported(self, document, *words, codes=(0,)):
        is_text = isinstance(document, str)
        text = document if is_text else json.dumps(document)
        path = self.file("api.yaml" if is_text else "api.json", text)
        return self.pagewarden("import", path, *words, codes=codes)

    def draft(self, document, answer=apis.by_page, *words):
        """Imports with `self.server` as the base, which an import itself must leave alone."""
        self.server = self.api(answer)
        done = self.imported(document, "--base-url", self.server.url, *words)
        self.assertEqual(self.server.requests, [])
        self.assertEqual(len(self.sources(done.stdout)), counts(done)[0])
        self.assertNotRegex(settings(done.stdout), r"consistency: *\"?stable")
        return done.stdout

    def assertReads(self, draft, *words):
        self.assertReadWhole(self.scan_draft(draft, *words, name="list_items"), IDS, "id")


class Dialects(ImportCase):
    def test_openapi_in_yaml(self):
        server = self.api(apis.by_cursor)
        done = self.imported(OPENAPI_YAML.replace("URL", server.url))
        self.assertEqual(counts(done), (1, 1))
        self.assertRegex(comments(done.stdout), "/status|getStatus|get_status")
        source = self.sources(done.stdout)["list_items"]
        self.assertEqual(source["description"], "Items of an organisation")
        self.assertEqual(source["max_page_size"], 40)
        params = {param["name"]: param for param in source["params"]}
        self.assertEqual(set(params), {"org", "state"})
        self.assertEqual(params["state"]["one_of"], ["open", "closed"])
        self.assertRegex(params["state"]["description"], r"Only items\sin this state")
        self.assertReads(done.stdout, "org=acme", "state=open")
        sent = {(request.path, request.query["state"]) for request in server.requests}
        self.assertEqual(sent, {("/v1/orgs/acme/items", "open")})

    def test_swagger_in_yaml(self):
        server = self.api(apis.by_page)
        done = self.imported(SWAGGER_YAML.replace("HOST", server.url.removeprefix("http://")))
        self.assertEqual(counts(done), (1, 0))
        self.assertReads(done.stdout, 'tags=["a","b"]')
        sent = {(request.path, request.query["tags"]) for request in server.requests}
        self.assertEqual(sent, {("/v1/items", "a,b")})

    def test_swagger_in_json(self):
        get = {
            "operationId": "listItems",
            "parameters": [{"name": name, "in": "query"} | INTEGER for name in ("offset", "limit")],
            "responses": {"200": {"schema": envelope(items=ITEMS, total=INTEGER)}},
        }
        document = {"swagger": "2.0", "paths": {"/items": {"get": get}}}
        self.assertReads(self.draft(document, apis.by_offset))

    def test_credential(self):
        self.env["KEY"] = "s3cr3t-Zq81xLm4Vt7"
        document = openapi({"/items": operation()})
        draft = self.draft(document, apis.by_page, "--bearer-env", "KEY", "-H", "X-Version: 2")
        self.assertNotIn(self.env["KEY"], draft)
        self.assertReads(draft)
        sent = {(request.bearer, request.headers["X-Version"]) for request in self.server.requests}
        self.assertEqual(sent, {(self.env["KEY"], "2")})


class Styles(ImportCase):
    def assertDrafts(self, answer, schema, *parameters):
        document = openapi({"/items": operation(schema, list(parameters))})
        self.assertReads(self.draft(document, answer))

    def test_page_token(self):
        schema = envelope(items=ITEMS, nextPageToken=TEXT)
        self.assertDrafts(apis.by_page_token, schema, query("pageToken", TEXT), query("pageSize"))

    def test_next_url(self):
        schema = envelope(count=INTEGER, next={"type": ["string", "null"]}, results=ITEMS)
        self.assertDrafts(apis.by_url, schema, query("offset"), query("limit"))

    def test_keyset(self):
        schema = envelope(data=ITEMS, has_more={"type": "boolean"})
        self.assertDrafts(apis.by_keyset, schema, query("starting_after", TEXT), query("limit"))

    def test_pages_from_zero(self):
        page = query("page", INTEGER | {"default": 0, "minimum": 0})
        self.assertDrafts(lambda r: apis.by_page(r, first=0), ITEMS, page, query("per_page"))

    def test_undescribed_paging_gives_no_false_all(self):
        paths = {
            "/plain": operation(parameters=[], name="plain"),
            "/sized": operation(parameters=[query("limit")], name="sized"),
            "/items": operation(),
        }
        draft = self.draft(openapi(paths), lambda _: Response(RECORDS[:20]))
        for name in self.sources(draft):
            with self.subTest(name):
                scan = self.scan_draft(draft, name=name)
                self.assertFalse(scan.status["exhaustive"], f"{draft}\n{scan.report['text']}")


class Oddities(ImportCase):
    def test_record_that_refers_to_itself(self):
        node = envelope(id=INTEGER, parent=ref("Node"), children=ref("Nodes"))
        nodes = {"type": "array", "items": ref("Node")}
        document = openapi({"/items": operation(ref("Nodes"))}, Node=node, Nodes=nodes)
        self.assertReads(self.draft(document))

    def test_broken_references_skip_only_their_operations(self):
        server = self.api(lambda _: Response(ITEMS))
        broken = {
            "loop": ref("A"),
            "all_of": ref("C"),
            "nested": ref("D"),
            "missing": ref("Nothing"),
            "remote": {"$ref": f"{server.url}/schema.json"},
        }
        paths = {f"/{name}": operation(schema, name=name) for name, schema in broken.items()}
        document = openapi(
            paths | {"/items": operation()},
            A=ref("B"),
            B=ref("A"),
            C={"allOf": [ref("C")] * 8},
            D=envelope(**{f"field{number}": ref("D") for number in range(8)}),
        )
        draft = self.draft(document)
        self.assertEqual(list(self.sources(draft)), ["list_items"])
        for name in broken:
            self.assertIn(f"/{name}", comments(draft))
        self.assertEqual(server.requests, [])

    def test_operation_names(self):
        names = ["listItems", "list_items", "repos/list-for.org", "2fa", "null", "一覧", "x" * 300]
        paths = {f"/p{n}": operation(name=name) for n, name in enumerate([*names, None])}
        sources = self.sources(self.draft(openapi(paths)))
        self.assertEqual(len(sources), len(paths))
        self.assertLessEqual({"list_items", "repos_list_for_org"}, set(sources))

    def test_parameter_names(self):
        odd = ["filter[state]", "$top", "a.b", "a-b", "a_b", "yes", "header:X", "/x"]
        parameters = [query(name, TEXT) for name in odd] + [query("page"), query("per_page")]
        parameters.append({"name": "org-id", "in": "path", "required": True, "schema": TEXT})
        draft = self.draft(openapi({"/orgs/{org-id}/items": operation(parameters=parameters)}))
        params = self.sources(draft)["list_items"]["params"]
        (org,) = [param["name"] for param in params if param["required"]]
        (state,) = [param["name"] for param in params if "state" in param["name"]]
        self.assertReads(draft, f"{org}=acme", f"{state}=open")
        sent = {(request.path, request.query["filter[state]"]) for request in self.server.requests}
        self.assertEqual(sent, {("/orgs/acme/items", "open")})

    def test_text_cannot_break_out_of_the_yaml(self):
        text = 'a: "b" \\ #c {d} \t\x07é\u2028\r\nsources:\n  extra: {}'
        parameters = [query("page"), query("q", TEXT | {"enum": [text, "~"]}, description=text)]
        paths = {
            "/items": operation(parameters=parameters, summary=text),
            f"/one{text}": operation(ITEM, name=text),
        }
        document = openapi(paths) | {"info": {"title": text, "version": text}}
        sources = self.sources(self.draft(document))
        self.assertEqual(list(sources), ["list_items"])
        self.assertIn('a: "b" \\ #c {d}', sources["list_items"]["description"])

    def test_parts_of_the_wrong_type(self):
        paths = {
            "/a": None,
            "/b": {"get": []},
            "/c": {"get": {"parameters": {}, "responses": []}},
            "/d": operation(True, [None, 1, {"in": "query"}], name="d"),
            "/{undeclared}/e": operation(name="e"),
            "/f": operation(parameters=[query("page"), query("limit", {"maximum": -1})], name="f"),
            "/items": operation(),
        }
        self.assertReads(self.draft(openapi(paths)))


class Refusals(ImportCase):
    def test_bad_files(self):
        base = ("--base-url", self.api(apis.by_page).url)
        for text, cause in {
            "": "empty|OpenAPI",
            '{"openapi": "3.0.0", "paths": {': "JSON|YAML",
            "openapi: 3.0.0\npaths: [\n  a: b: c": "YAML|line",
            "[1, 2]": "OpenAPI",
            '{"name": "a package"}': "OpenAPI",
            '{"swagger": "1.2", "apis": []}': "1\\.2|Swagger 2",
            '{"openapi": "3.0.0"}': "paths|operation",
            "[" * 100_000: "JSON|YAML|deep|nested",
            "openapi: 3.0.0\npaths: &a {/x: *a}": "nested",
        }.items():
            with self.subTest(text[:40]):
                done = self.imported(text, *base, codes=(1, 2))
                self.assertRegex(done.stderr, cause)
                self.assertEqual(settings(done.stdout), "")

    def test_missing_file(self):
        done = self.pagewarden("import", self.folder / "absent.json", codes=(1, 2))
        self.assertIn("absent.json", done.stderr)

    def test_no_server_asks_for_a_base_url(self):
        for servers in ([], [{"url": "/v1"}]):
            document = openapi({"/items": operation()}) | {"servers": servers}
            done = self.imported(document, codes=(0, 2))
            self.assertIn("--base-url", done.stderr)
            # A stand-in that resolves would be sent the credential.
            if done.returncode == 0:
                self.assertRegex(settings(done.stdout), r"url: .*\.invalid/")


if __name__ == "__main__":
    unittest.main()
