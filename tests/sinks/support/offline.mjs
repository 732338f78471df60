// Runs a built entry in a bare context whose XMLHttpRequest only takes notes.
import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';

export function loadOffline(name) {
  const requests = [];
  class XMLHttpRequest {
    open(_, url) {
      this.url = url;
    }
    headers = {};
    setRequestHeader(name, value) {
      this.headers[name] = value;
    }
    getAllResponseHeaders = () => '';
    send(body) {
      const reply = (status, responseText = '') => {
        Object.assign(this, { readyState: 4, status, responseText });
        this.onreadystatechange();
      };
      requests.push({ url: this.url, headers: this.headers, body, reply });
    }
  }
  const self = {};
  const script = readFileSync(
    new URL(`../../../dist/loopscope.${name}.min.js`, import.meta.url),
    'utf8',
  );
  runInNewContext(script, {
    self,
    XMLHttpRequest,
    atob,
    Promise: undefined,
    Symbol: undefined,
    Map: undefined,
  });
  return { ...self.Loopscope, requests };
}
