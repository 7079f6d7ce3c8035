// Takes a record apart without parsing its numbers, which JavaScript would round.

/** @typedef {Map<string, string>} Fields Each value is JSON text. */

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;

/**
 * The members of an object. Any other record is one field, named as the service would name it.
 * @param {string} json
 * @returns {Fields}
 */
function membersOf(json) {
  const tokens = json.match(TOKEN) ?? [];
  if (tokens[0] !== "{") return new Map([["_value", tokens.join("")]]);
  const fields = new Map();
  let [start, depth] = [1, 0];
  tokens.forEach((token, index) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    const endsMember = depth === 0 || (depth === 1 && token === ",");
    if (!endsMember || index === start) return;
    fields.set(JSON.parse(tokens[start]), tokens.slice(start + 2, index).join(""));
    start = index + 1;
  });
  return fields;
}

/** @param {import("./types.js").ScanRecord} record */
export function fieldsOf(record) {
  const fields = membersOf(record.json);
  return record.replaces_earlier ? fields.set("_replaces_earlier", "true") : fields;
}

/**
 * Every name, in the order in which they first come.
 * @param {Fields[]} rows
 */
export function namesIn(rows) {
  /** @type {Set<string>} */
  const names = new Set();
  for (const row of rows) for (const name of row.keys()) names.add(name);
  return [...names];
}

/**
 * A string without its quotes and escapes; anything else as it is.
 * @param {string} json
 * @returns {string}
 */
export const textOf = (json) => (json.startsWith('"') ? JSON.parse(json) : json);
