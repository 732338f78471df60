// The routes. React Router renders each change of route in a transition.
import { HashRouter, Route, Routes } from 'react-router';
import { Home } from './Home.jsx';
import { Player } from './Player.jsx';
import { Series } from './Series.jsx';

export function App() {
  return (
    <HashRouter>
      <Routes>
        <Route path="/" element={<Home />} />
        <Route path="/series/:id" element={<Series />} />
        <Route path="/watch/:id" element={<Player />} />
      </Routes>
    </HashRouter>
  );
}
