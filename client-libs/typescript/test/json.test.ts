import assert from "node:assert/strict";
import { test } from "node:test";

import { parseJson } from "pagewarden";

test("only unsafe integers become bigints", () => {
  assert.deepEqual(
    parseJson(
      '[9007199254740991, 9007199254740992, -9007199254740993, {"a":12345678901234567890}]',
    ),
    [9007199254740991, 9007199254740992n, -9007199254740993n, { a: 12345678901234567890n }],
  );
});

test("long digits in strings, keys and fractions are left alone", () => {
  const text = String.raw`{"12345678901234567890": ["\"12345678901234567890", "\\",
    "12345678901234567890", 0.12345678901234567890, 12345678901234567890.5, 12345678901234567890e-3]}`;
  assert.deepEqual(parseJson(text), JSON.parse(text));
});

test("a record of megabytes of escapes is parsed", () => {
  const text = "\n".repeat(1_700_000);
  assert.deepEqual(parseJson(`[${JSON.stringify(text)},9007199254740993]`), [text, 2n ** 53n + 1n]);
});
