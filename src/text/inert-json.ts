// What JSON allows unescaped and a terminal would act on.
const UNSAFE = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
/** `JSON.stringify` escapes a surrogate only if it lacks its partner. An escaped backslash is matched to step over it. */
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;

/** JSON that keeps every character of untrusted text, and is still safe to print and well-formed. */
export function inertJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent)
    .replace(LONE_SURROGATE, (escape) => (escape === '\\\\' ? escape : '\ufffd'))
    .replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
