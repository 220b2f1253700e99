// The address bar holds all that is needed to show a page again.

/** @typedef {{host?: string, series?: string, search?: string, show?: string}} Route */

/** @returns {Route} */
export function current() {
  return Object.fromEntries(new URLSearchParams(location.hash.replace(/^#\/?/, "")));
}

/** @param {Route} route @returns {string} */
export function href(route) {
  return `#/${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}
