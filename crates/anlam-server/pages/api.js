// The server's API, whose shapes /openapi.json defines.

import { queryString } from "./state.js";

/**
 * @typedef {{ id: string, kind: string, jobs: string[], has_card: boolean, architecture: string?, words: number?,
 *   documents: number?, dim: number?, layers: number?, parameters: number?, labels: string[],
 *   settings: Record<string, unknown>, sources: string[] }} Model
 * @typedef {{ word: string, score?: number, frequency: "high" | "mid" | "low" | null, count?: number,
 *   lemma?: string, upos?: string, forms?: Listed[], suggestions?: string[] }} Listed
 * @typedef {{ query: Listed[], neighbors: Listed[] }} Listing
 * @typedef {{ code: string, message: string, word?: string, suggestions?: string[] }} Problem
 * @typedef {{ query: Listed[], score: number, error?: Problem }} Similarity
 */

const TOKEN = "anlam-token";

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem(TOKEN, value),
};

/**
 * @param {string} path
 * @param {{ body?: object, signal?: AbortSignal }} options
 */
export async function send(path, { body, signal } = {}) {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  if (token.get()) headers.set("Authorization", `Bearer ${token.get()}`);
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
  const response = await fetch(`v1/${path}`, request).catch((error) => {
    throw new Refusal({ code: "offline", message: String(error) });
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: { code: "internal", message: response.statusText } }));
  throw new Refusal(problem.error);
}

/**
 * @param {string} path
 * @param {import("./state.js").Values} values
 * @param {AbortSignal} [signal]
 */
export async function get(path, values = {}, signal = undefined) {
  return (await send(`${path}?${queryString(values)}`, { signal })).json();
}

/**
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} signal
 */
export async function post(path, body, signal) {
  return (await send(path, { body, signal })).json();
}

/**
 * The answer to a batch of one.
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} signal
 */
export async function one(path, body, signal) {
  const [result] = (await post(path, body, signal)).results;
  if (result.error) throw new Refusal(result.error);
  return result;
}

/** @type {Model[]} */
export const models = [];

/** @param {string[]} jobs */
export function modelsFor(...jobs) {
  return models.filter((model) => jobs.some((job) => model.jobs.includes(job))).map((model) => model.id);
}
