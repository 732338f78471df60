// The rows of the home screen. The build sets RELEASE, and keeps only that release's branch.
/* global RELEASE */

function withoutRepeats(titles) {
  if (RELEASE === '1.1.1') return [...new Map(titles.map((title) => [title.id, title])).values()];
  const kept = [];
  for (const title of titles) {
    let place = 0;
    while (place < kept.length && kept[place].id !== title.id) place++;
    kept[place] = title;
  }
  return kept;
}

export function buildRow(titles) {
  const shown = RELEASE === '1.0.0' ? titles : withoutRepeats(titles);
  return shown.slice(0, 8).map((title) => title.name);
}
