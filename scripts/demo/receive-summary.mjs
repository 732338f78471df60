// @ts-check
// Reads a summary that the demo posts, for the terminal. The collector checks it properly.

/** @typedef {Record<string, unknown> & { slices: unknown[] }} Received Checked only in outline. */

export const BODY_LIMIT_BYTES = 1024 * 1024;

/**
 * @param {AsyncIterable<Buffer>} request
 * @returns {Promise<string | undefined>} Nothing if the body is too large.
 */
async function readBody(request) {
  const chunks = [];
  let bytes = 0;
  // The excess is read and dropped: a sender that is cut off never sees the refusal, and retries.
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= BODY_LIMIT_BYTES) chunks.push(chunk);
  }
  return bytes <= BODY_LIMIT_BYTES ? Buffer.concat(chunks).toString() : undefined;
}

/**
 * @param {string} text
 * @returns {unknown} Nothing if `text` is not JSON.
 */
function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} value
 * @returns {value is Received}
 */
function isSummary(value) {
  const { v, slices } = Object(value);
  return v === 1 && Array.isArray(slices);
}

/**
 * @param {import('node:http').IncomingMessage} request
 * @param {import('node:http').ServerResponse} response
 * @returns {Promise<Received | undefined>} Nothing if the request has been refused.
 */
export async function readSummary(request, response) {
  const body = await readBody(request);
  if (body === undefined) {
    response.writeHead(413).end(`A request may hold ${BODY_LIMIT_BYTES} bytes at most.\n`);
    return;
  }
  const summary = parseJson(body);
  if (!isSummary(summary)) {
    response.writeHead(400).end('Send a version 1 summary.\n');
    return;
  }
  return summary;
}
