// A screen that is slow on purpose: about 300 ms, in slices so short that no key has to wait.
import { useNavigate, useParams } from 'react-router';
import { TITLES } from './catalog.js';
import { useKeys } from './keys.js';

const EPISODES = Array.from({ length: 56 }, (_, index) => index + 1);
const RENDER_MS = 5;

function Episode({ number }) {
  const endMs = performance.now() + RENDER_MS;
  while (performance.now() < endMs) {
    // Stands for what a rich tile costs on a TV.
  }
  return <span className="episode">{number}</span>;
}

export function Series() {
  const navigate = useNavigate();
  const { id } = useParams();
  useKeys({ Enter: () => navigate(`/watch/${id}`), Escape: () => navigate(-1) });
  return (
    <main>
      <h1 elementtiming="series">{TITLES.find((title) => title.id === id)?.name}</h1>
      {EPISODES.map((number) => (
        <Episode key={number} number={number} />
      ))}
    </main>
  );
}
