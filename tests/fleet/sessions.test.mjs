// Finding one's own set: the list of sessions, one session's page, and `loopscope tail`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, it } from 'node:test';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { launch } from '../export/programs.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { openPage, startFleet, summaryOf } from './support.mjs';

const [command, TOKEN] = [buildCommand(), 'a-long-enough-secret'];
const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
after(() => Promise.all([browser.close(), fleet.close()]));
const open = (t, query = '') => openPage(t, browser, `${fleet.url}sessions?${query}`);
const postBroken = (to) => fetch(to.summariesUrl, { method: 'POST', body: '{"v":1}' });

function windowOf(seq, screen, lagMs, more) {
  const summary = summaryOf({
    device: { model: 'Desk' },
    slices: [{ context: { screen }, lagMs }],
  });
  return { ...summary, session: 'mine', seq, start: Date.now() - 20_000 + 5000 * seq, ...more };
}

it('says that a session has sent nothing yet, and why summaries were refused', async (t) => {
  assert.deepEqual(await (await open(t, 'id=mine')).texts('h1'), ['Nothing from this session yet']);
  await postBroken(fleet);
  assert.match(await (await open(t)).page.textContent('#refusals'), /missing field/);
});

it('lists the newest first, page by page, and shows all of one', async (t) => {
  const stall = { source: 'span', frames: [0], blame: 0, context: { screen: 'grid' } };
  const plugins = {
    hangs: {
      v: 1,
      frames: [{ name: 'layOut' }],
      stacks: [{ ...stall, blockedMs: 700, count: 2, longestMs: 400 }],
    },
    memory: {
      contexts: [{}],
      series: { heap: [40, 55].map((mb, at) => [at * 5000, 0, mb * 1e6]) },
    },
  };
  const older = (_, age) => ({
    ...summaryOf({}),
    session: `s${age}`,
    start: Date.now() - 6e4 * (age + 1),
  });
  await fleet.post([
    windowOf(0, 'home', [1, 1, 1]),
    windowOf(2, 'grid', [400], { plugins, errors: 2 }),
    ...Array.from({ length: 60 }, older),
  ]);
  const { page, texts, follow } = await open(t);
  assert.deepEqual((await texts('tbody th')).slice(0, 3), ['mine', 's0', 's1']);
  assert.match((await texts('tbody tr'))[0], /Desk.*2\.4\.010 s25%.*2 errors/);
  await follow(page.getByRole('link', { name: 'Next' }));
  assert.deepEqual((await texts('tbody th')).slice(0, 2), ['s49', 's50']);

  await page.goto(`${fleet.url}sessions?where=screen%3Dhome`);
  assert.deepEqual(await texts('tbody th'), ['mine']);
  await follow(page.getByRole('link', { name: 'mine' }));
  assert.match(await page.textContent('.tiles'), /10 s2 windowsResponsiveness25%/);
  assert.deepEqual(await texts('main > .notes li'), ['Windows that have not arrived: 1.']);
  assert.match((await texts('#stalls tbody tr')).join(), /^layOut.*screen=grid700 ms400 ms$/);
  assert.deepEqual(await texts('#contexts tbody :is(th, td:nth-child(3))'), [
    'screen=grid',
    '100%',
    'screen=home',
    '0%',
  ]);
  assert.equal((await texts('#windows tbody tr')).length, 2);
  assert.match((await texts('#memory .dot')).join(), /after 0 s: 40.0 MB,.*after 5.0 s: 55.0 MB/);
});

it('tails arrivals, repeats and refusals with the token, and filters them', async (t) => {
  const locked = await startFleet({ token: TOKEN });
  t.after(() => locked.close());
  const env = { ...process.env, LOOPSCOPE_TOKEN: TOKEN };
  const args = ['tail', '--collector', locked.summariesUrl];
  const tail = launch(t, command, [...args, '--where', 'model=De*'], { env });
  await tail.until((output) => output.includes('Watching'));
  const mine = windowOf(0, 'home', [1, 80]);
  await locked.post([mine, summaryOf({ device: { model: 'Other' } })]);
  await locked.post([mine]);
  await postBroken(locked);
  const output = await tail.until((output) => output.includes('REFUSED') && output);
  const lines = output.trim().split('\n').slice(1);
  assert.equal(lines.length, 3);
  assert.match(lines[0], /Z {2}stored +tv-app 2.4.0 +Desk +session mine #0 +5.0 s, longest lag 80/);
  assert.match(lines[1], /repeat .*session mine #0/);
  assert.match(lines[2], /REFUSED +.*missing field.*\(from node\)/);

  const once = (env, ...more) =>
    execFileSync(command, [...args, '--once', ...more], { env, encoding: 'utf8', stdio: 'pipe' });
  const all = once(env, '--format', 'json').trim().split('\n').map(JSON.parse);
  assert.deepEqual(
    all.map(({ outcome }) => outcome),
    ['stored', 'stored', 'repeat', 'refused'],
  );
  assert.throws(() => once(process.env), /set LOOPSCOPE_TOKEN/);
  assert.throws(() => once(env, '--where', 'modle=Desk'), /The nearest is model/);
  await locked.close();
  assert.throws(() => once(env), /is `loopscope serve` running\?/);
});
