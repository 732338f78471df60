import { useState } from 'react';
import { useNavigate } from 'react-router';
import { TITLES } from './catalog.js';
import { useKeys } from './keys.js';

export function Home() {
  const navigate = useNavigate();
  const [focus, setFocus] = useState(0);
  useKeys({
    ArrowLeft: () => setFocus(Math.max(focus - 1, 0)),
    ArrowRight: () => setFocus(Math.min(focus + 1, TITLES.length - 1)),
    Enter: () => navigate(`/series/${TITLES[focus].id}`),
  });
  return (
    <ul>
      {TITLES.map(({ id, name }, index) => (
        <li key={id} aria-current={index === focus}>
          {name}
        </li>
      ))}
    </ul>
  );
}
