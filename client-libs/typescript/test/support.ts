import assert from "node:assert/strict";

export async function all<T>(source: AsyncIterable<T>): Promise<T[]> {
  const values = [];
  for await (const value of source) values.push(value);
  return values;
}

export async function failure<E>(call: Promise<unknown>, type: new (...args: never[]) => E) {
  const error = await call.catch((thrown: unknown) => thrown);
  assert.ok(error instanceof type, `Expected a ${type.name}, not ${String(error)}`);
  return error;
}
