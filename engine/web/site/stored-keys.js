// Which keys are stored, and which another tab has changed. They are named as `recall` takes them.

const PREFIX = "puz:";

/** @param {string} start */
export function storedKeys(start) {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX + start) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}

/** @param {(key: string) => void} onChange The key is empty if all were cleared. */
export function watchOtherTabs(onChange) {
  addEventListener("storage", ({ key }) => {
    if (key === null || key.startsWith(PREFIX)) onChange(key?.slice(PREFIX.length) ?? "");
  });
}
