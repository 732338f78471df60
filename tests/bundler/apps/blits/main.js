// A Blits app that parses in a promise callback, ranks in a computed value and draws in a watcher.
import Blits from '@lightningjs/blits';
import { logged, tookMs } from '../shared/log.js';
import { drawPosters, parseCatalog } from '../shared/planted.js';
import { detailsOf, makeRows, nameOf, sum } from '../shared/titles.js';

const posters = document.createElement('canvas');
let home;
let onLaunch;

const Tile = Blits.Component('Tile', {
  template: `<Element w="60" h="30" :color="$color" :alpha="$alpha" />`,
  props: { title: {} },
  computed: {
    color() {
      return nameOf(this.title).length % 2 ? '#3377bb' : '#bb7733';
    },
    alpha() {
      return 0.5 + (detailsOf(this.title).length % 5) / 10;
    },
  },
});

const App = Blits.Application({
  components: { Tile },
  template: `
    <Element :x="$score % 10">
      <Tile :for="(title, index) in $titles" :title="$title" :x="$index * 6" />
    </Element>
  `,
  state: () => ({ loads: 0, titles: makeRows(1, 0)[0] }),
  computed: {
    score() {
      return this.loads && logged('rankTitles', () => this.rankTitles(200));
    },
  },
  methods: {
    rankTitles(forMs) {
      let rank = 1;
      for (const end = Date.now() + forMs; Date.now() < end;) {
        for (let step = 0; step < 10000; step++) rank = (rank * 17 + step) % 999983;
      }
      return rank;
    },
  },
  watch: {
    loads() {
      logged('drawPosters', () => drawPosters(posters, 120));
    },
  },
  hooks: {
    ready() {
      home = this;
      onLaunch();
    },
  },
});

window.app = {
  tookMs,
  sum,
  launch(done) {
    onLaunch = done;
    const reactivityMode = window.Proxy ? 'Proxy' : 'defineProperty';
    Blits.Launch(App, 'app', { w: 320, h: 180, renderMode: 'canvas', reactivityMode });
  },
  async load(text) {
    const body = await Promise.resolve(text);
    logged('parseCatalog', () => parseCatalog(body));
    home.loads++;
  },
  showPage(page) {
    home.titles = makeRows(3, page).flat();
  },
};
