// The probes that are alive in this page, whichever copy of the package started them.
//
// Copies share no variable, and the package adds no global. So a copy asks with an event on
// `document`, and the probes of other copies write themselves into it.
import { type Cancel, listen } from './clock.js';
import { PREFIX, quietly } from './errors.js';
import { assign } from './labels.js';

/** App names by session. */
type Probes = Record<string, string>;

/** Other versions of the package answer it too, so its name and its `probes` are fixed. */
const QUERY = 'loopscope:probes';
type QueryEvent = Event & { probes: Probes };

const ofThisCopy: Probes = {};

export function findProbes(): Probes {
  const probes = assign({}, ofThisCopy) as Probes;
  quietly(() => {
    const event = document.createEvent('Event') as QueryEvent;
    event.initEvent(QUERY, false, false);
    event.probes = probes;
    document.dispatchEvent(event);
  });
  return probes;
}

/** Lists the session until the result is called, and warns if its app already has a probe. */
export function registerProbe(session: string, appName: string): Cancel {
  const others = findProbes();
  if (Object.keys(others).some((other) => others[other] === appName)) {
    quietly(() =>
      console.warn(`${PREFIX}${appName} already has a probe: call stop() before start()`),
    );
  }
  ofThisCopy[session] = appName;
  const stopAnswering = listen(document, QUERY, (event) =>
    quietly(() => ((event as QueryEvent).probes[session] = appName)),
  );
  return () => {
    delete ofThisCopy[session];
    stopAnswering();
  };
}
