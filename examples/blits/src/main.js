import './probe.js';
import Blits from '@lightningjs/blits';
import App from './App.js';

Blits.Launch(App, 'app', {
  w: 1280,
  h: 720,
  pixelRatio: window.innerHeight / 720,
  defaultFont: 'sans-serif',
});
