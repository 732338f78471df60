// Two screens, and the state that labels the samples.
import { useState } from 'react';
import { useKeys } from './keys.js';
import { useActivity, useProbeContext } from './labels.js';

const TITLES = ['Harbour Lights', 'The Long Thaw', 'Night Ferry'];

function Home({ onPlay }) {
  const [focus, setFocus] = useState(0);
  useKeys({
    ArrowLeft: () => setFocus(Math.max(focus - 1, 0)),
    ArrowRight: () => setFocus(Math.min(focus + 1, TITLES.length - 1)),
    Enter: () => onPlay(TITLES[focus]),
  });
  return (
    <ul>
      {TITLES.map((title, index) => (
        <li key={title} aria-current={index === focus}>
          {title}
        </li>
      ))}
    </ul>
  );
}

function Player({ title, playback, onPlayback, onClose }) {
  // A real player calls `onPlayback` from its `playing`, `waiting` and `pause` events.
  useKeys({
    Enter: () => onPlayback(playback === 'playing' ? 'paused' : 'playing'),
    Escape: onClose,
  });
  return <h1>{`${title}: ${playback}`}</h1>;
}

export function App() {
  const [player, setPlayer] = useState(null);
  const activity = useActivity();
  useProbeContext({
    screen: player ? 'player' : 'home',
    playback: player ? player.playback : 'none',
    activity,
  });

  if (!player) return <Home onPlay={(title) => setPlayer({ title, playback: 'playing' })} />;
  return (
    <Player
      {...player}
      onPlayback={(playback) => setPlayer({ ...player, playback })}
      onClose={() => setPlayer(null)}
    />
  );
}
