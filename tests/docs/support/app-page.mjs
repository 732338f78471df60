// A simulated page in which a snippet finds the built package, and stand-ins for all that an app would have.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { transformSync } from 'esbuild';
import { Page } from '../../support/simulated-page.mjs';

const nodeRequire = createRequire(import.meta.url);
/** None of them can reach the network. */
const FROM_NODE = ['hdr-histogram-js'];
const nothing = () => {};

/** It answers as every vendor does on success, and nothing leaves the process. */
function requestClass(page) {
  return class {
    open = nothing;
    setRequestHeader = nothing;
    send() {
      page.device.queue(page, 'request', 10, () => {
        Object.assign(this, { readyState: 4, status: 200, responseText: '{"status":1}' });
        this.onreadystatechange();
      });
    }
  };
}

function vendorSdks() {
  const getInitConfiguration = () => ({});
  return {
    DD_LOGS: { getInitConfiguration, logger: { info: nothing } },
    DD_RUM: { getInitConfiguration, addAction: nothing },
    mixpanel: { __loaded: true, track: nothing },
    mux: {
      monitor: (video) => (video.mux = { updateData: nothing, emit: nothing, destroy: nothing }),
    },
  };
}

export class AppPage extends Page {
  /** Stand-ins for imports, by name. The package's own are added as they are asked for. */
  modules = {};
  probes = [];
  /** The sinks that were made and not yet given to a probe. */
  looseSinks = new Set();
  /** How many summaries each sink of each probe was given. */
  deliveries = [];

  constructor({ script, globals } = {}) {
    super({ script, globals: { ...vendorSdks(), ...globals } });
    const { window } = this;
    window.XMLHttpRequest = requestClass(this);
    window.document.body = { classList: { toggle: nothing }, setAttribute: nothing };
    window.document.getElementsByTagName = () => [];
    window.document.querySelectorAll = () => [];
    window.document.createElement = () => ({ style: {}, setAttribute: nothing });
    window.location = new URL('http://127.0.0.1/#/home');
    window.history = {};
    window.console.log = nothing;
    window.Loopscope = this.#watch(window.Loopscope);
  }

  require = (name) => {
    if (!this.modules[name] && /^loopscope(\/|$)/.test(name)) {
      this.modules[name] = this.#watch(this.#load(readFileSync(nodeRequire.resolve(name), 'utf8')));
    }
    assert.ok(this.modules[name] || FROM_NODE.includes(name), `the import ${name} has no stand-in`);
    return this.modules[name] ?? nodeRequire(name);
  };

  runModule(code) {
    this.#load(transformSync(code, { format: 'cjs' }).code);
  }

  #load(code) {
    const module = { exports: {} };
    this.evaluate(`(function (module, exports, require) {${code}\n})`)(
      module,
      module.exports,
      this.require,
    );
    return module.exports;
  }

  #watch(exports) {
    const watched = { ...exports };
    for (const name of Object.keys(exports).filter((name) => name.endsWith('Sink'))) {
      watched[name] = (...args) => {
        const sink = exports[name](...args);
        this.looseSinks.add(sink);
        return sink;
      };
    }
    if (exports.start) {
      watched.start = (options) => {
        const sink = options.sink && [options.sink].flat().map((each) => this.#counted(each));
        this.probes.push(exports.start({ ...options, sink }));
        return this.probes.at(-1);
      };
    }
    return watched;
  }

  #counted(sink) {
    this.looseSinks.delete(sink);
    const index = this.deliveries.push(0) - 1;
    const send = (summary) => {
      this.deliveries[index]++;
      return sink.send ? sink.send(summary) : sink(summary);
    };
    return sink.send ? { ...sink, send } : send;
  }
}
