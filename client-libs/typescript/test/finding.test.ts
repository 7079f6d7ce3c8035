// Finding scans and worklists, against the real service.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import { type Client, timestampFromDate, Verdict } from "pagewarden";

import { all, connect, setting } from "./support.js";

const host = connect(setting("AGENT_TOKEN"));
// An end user sees no scan of another test's.
const newUser = () => host.forEndUser(randomUUID());

async function read(client: Client, request: Parameters<Client["scan"]>[0]) {
  const scan = await client.scan(request);
  await all(scan);
  return scan.id;
}

const partial = { query: { source: "projects" }, budget: { maxPages: 1 } };
const throttling = () => ({ query: { source: "throttling", params: { key: randomUUID() } } });

test("filters and counts", async () => {
  const client = newUser();
  const short = await read(client, partial);
  const throttled = await read(client, { ...throttling(), label: "found" });
  const found = async (filter: Parameters<Client["list"]>[0]) =>
    (await all(client.list(filter))).map((scan) => scan.scanId);
  const since = timestampFromDate(new Date(Date.now() + 3_600_000));

  assert.deepEqual(await found({ verdict: Verdict.PARTIAL }), [short]);
  assert.deepEqual(await found({ throttled: true }), [throttled]);
  assert.deepEqual(await found({ search: "found" }), [throttled]);
  assert.deepEqual(await found({ since }), []);
  const { sources } = await client.countScans();
  assert.deepEqual(
    sources.map((counts) => [counts.source, counts.partial, counts.throttled]),
    [
      ["projects", 1, 0],
      ["throttling", 0, 1],
    ],
  );
  assert.deepEqual((await client.countScans({ since })).sources, []);
});

test("journal filters", async () => {
  const client = newUser();
  const scanId = await read(client, throttling());
  const sequences = async (filter: { failedOnly?: true; fromSequence?: number }) =>
    (await all(client.journal({ scanId, pageSize: 1, ...filter }))).map((e) => e.sequence);
  assert.deepEqual(await sequences({ failedOnly: true }), [2]);
  assert.deepEqual(await sequences({ fromSequence: 3 }), [3, 4]);
});

test("approval queue", async () => {
  const client = newUser();
  const seal = async () => {
    const request = { scanId: await read(client, partial), job: randomUUID() };
    return (await client.worklists.sealWorklist(request)).worklist?.worklistId;
  };
  const waiting = async () =>
    (await all(client.listWorklists({ awaitsApproval: true, pageSize: 1 }))).map(
      (worklist) => worklist.worklistId,
    );
  const [older, newer] = [await seal(), await seal()];
  assert.deepEqual(await waiting(), [newer, older]);

  const { worklists } = connect(setting("APPROVER_TOKEN"));
  assert.equal((await worklists.approveWorklist({ worklistId: older })).alreadyApproved, false);
  assert.equal((await worklists.approveWorklist({ worklistId: older })).alreadyApproved, true);
  assert.deepEqual(await waiting(), [newer]);
});

test("late cancel", async () => {
  const scan = await newUser().scan(partial);
  assert.equal((await scan.tryCancel()).alreadyStopped, false);
  assert.equal((await scan.tryCancel()).alreadyStopped, true);
});
