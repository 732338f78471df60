// Reads the text of `Error.stack`, in the forms of V8, JavaScriptCore and Firefox.

/** `    at NAME (URL:1:2)`, `    at URL:1:2`, `NAME@URL:1:2` or `URL:1:2`. */
const CALL_SITE = /^(?:\s*at (?:(.*?) \()?|([^@:]*)@)?(.*):(\d+):(\d+)\)?$/;
const V8_HEADER = /^\w*Error\b.*\n(?= +at )/;
/** What V8 puts around a name, as in `new Grid` and `Object.draw [as update]`. */
const DECORATIONS = /^(new|async) | \[as .*|[^ ]*\.|<anonymous>/g;

export interface CallSite {
  name: string;
  url: string;
  line: number;
  column: number;
}

/** Innermost first, without the first `skipped` calls and those of the engine's own functions. */
export function parseStack(stack: string, skipped: number): CallSite[] {
  const sites: CallSite[] = [];
  const lines = stack.replace(V8_HEADER, '').split('\n');
  lines.slice(skipped).forEach((text) => {
    const match = CALL_SITE.exec(text);
    if (!match) return;
    const { 1: v8Name, 2: otherName, 3: url, 4: line, 5: column } = match;
    if (!url || /^native /.test(url)) return;
    const name = (v8Name || otherName || '').replace(DECORATIONS, '');
    sites.push({ name, url, line: Number(line), column: Number(column) });
  });
  return sites;
}
