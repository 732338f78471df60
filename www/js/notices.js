// What the demo tells its viewer of Loopscope: how sending goes, and what a lowered tier did.
import { dom } from './dom.js';

/** @import { Plugin, SinkStatus, Tier } from 'loopscope' */

var LOOK_MS = 1000;

/** @type {Record<string, string | undefined>} */
var CAUSES = {
  'HTTP 503': 'the collector is not up yet, as a first start has to compile it',
  'no response': 'nothing answers, so npm start may have ended',
};

/** What `stage.css` does on each tier. */
var TIER_EFFECTS = {
  high: '',
  mid: 'turned off its animations',
  low: 'turned off its animations and its backdrop',
};

/** @param {number} count */
function summaries(count) {
  return count + (count === 1 ? ' summary' : ' summaries');
}

/** @param {SinkStatus} sink */
function describeFailure(sink) {
  if (!sink.error) return '';
  var cause = CAUSES[sink.error] || sink.error;
  return 'Sending fails: ' + cause + '. Kept for later: ' + summaries(sink.waiting) + '.';
}

/** @type {(id: string, text: string) => void} */
function show(id, text) {
  var element = dom.byId(id);
  if (element.textContent !== text) element.textContent = text;
}

/** @returns {Plugin} Only a plugin can ask how delivery goes. */
export function sendingNotice() {
  return {
    name: 'sending-notice',
    attach: function (host) {
      window.setInterval(function () {
        host.delivery().forEach(function (sink) {
          var lost = sink.lost ? ', ' + sink.lost + ' lost' : '';
          show('sending', summaries(sink.delivered) + ' sent to the dashboard' + lost);
          show('failure', describeFailure(sink));
        });
      }, LOOK_MS);
    },
  };
}

/** @param {Tier} tier */
export function applyTier(tier) {
  document.body.className = 'tier-' + tier;
  show(
    'tier',
    TIER_EFFECTS[tier] &&
      'The app was slow for a while, so Loopscope lowered the tier to ' +
        tier +
        '. The app has ' +
        TIER_EFFECTS[tier] +
        '. That outlasts a reload: choose Reset tier above to undo it.'
  );
}
