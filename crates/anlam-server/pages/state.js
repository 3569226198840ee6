// A view's whole state is its address: `#/tr/word?q=kitap`. It follows the `#`, so that no proxy logs a user's text.

/** @typedef {Record<string, string | string[] | undefined> | URLSearchParams} Values */

export function current() {
  const [path, ...query] = location.hash.slice(1).split("?");
  const [, named, view = ""] = path.split("/");
  const isTurkish = named === "tr" || (named !== "en" && navigator.language.startsWith("tr"));
  return { language: isTurkish ? "tr" : "en", view, values: new URLSearchParams(query.join("?")) };
}

/**
 * Empty values are left out.
 * @param {Values} values
 */
export function queryString(values) {
  const entries = values instanceof URLSearchParams ? [...values] : Object.entries(values);
  const pairs = entries.flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));
  return new URLSearchParams(pairs.filter(([, value]) => value !== "")).toString();
}

/**
 * @param {string} view
 * @param {Values} values
 */
export function address(view, values = {}, language = current().language) {
  const query = queryString(values);
  return `#/${language}/${view}${query && "?"}${query}`;
}

/**
 * This view's address with some values changed.
 * @param {Record<string, string | undefined>} changes
 */
export function changed(changes) {
  const { view, values } = current();
  for (const [name, value] of Object.entries(changes)) values.set(name, value ?? "");
  return address(view, values);
}

/**
 * Goes to `target`, or draws the view again if it is there already.
 * @param {string} target
 */
export function go(target = location.hash) {
  if (target === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = target;
}

/**
 * Notes in the address what the view shows already, such as its zoom.
 * @param {Record<string, string | undefined>} changes
 */
export function note(changes) {
  history.replaceState(null, "", changed(changes));
}
