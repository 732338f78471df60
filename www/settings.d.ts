/** From `/settings.js`, which the demo's server writes. */
declare const COLLECTOR_URL: string | null;
