// A React app that parses in a promise callback, scores as it renders and measures in an effect.
import { useLayoutEffect, useMemo, useRef } from 'react';
import { render } from 'react-dom';
import { logged, tookMs } from '../shared/log.js';
import { measureRows, parseCatalog, scoreTitles } from '../shared/planted.js';
import { detailsOf, makeRows, nameOf, sum } from '../shared/titles.js';

function Tile({ title }) {
  return (
    <span title={detailsOf(title)} onClick={() => console.log(title.id)}>
      <b>{nameOf(title)}</b>{' '}
    </span>
  );
}

function Row({ titles }) {
  return (
    <p>
      {titles.map((title, place) => (
        <Tile key={place} title={title} />
      ))}
    </p>
  );
}

function Home({ rows, catalog }) {
  const element = useRef();
  const score = useMemo(() => catalog && logged('scoreTitles', () => scoreTitles(200)), [catalog]);
  useLayoutEffect(() => {
    if (catalog) logged('measureRows', () => measureRows(element.current, 120));
  }, [catalog]);
  return (
    <main ref={element} data-score={score}>
      {rows.map((titles, place) => (
        <Row key={place} titles={titles} />
      ))}
    </main>
  );
}

const root = document.getElementById('app');

window.app = {
  tookMs,
  sum,
  launch(done) {
    render(<Home rows={makeRows(3, 0)} />, root, done);
  },
  async load(text) {
    const body = await Promise.resolve(text);
    const catalog = logged('parseCatalog', () => parseCatalog(body));
    render(<Home rows={makeRows(3, 0)} catalog={catalog} />, root);
  },
  showPage(page) {
    render(<Home rows={makeRows(25, page)} />, root);
  },
};
