import Blits from '@lightningjs/blits';
import { TITLES } from './catalog.js';

export default Blits.Component('Home', {
  template: `
    <Element w="1280" h="720" color="#10202c">
      <Element :x="44 + $focus * 240" y="44" w="228" h="148" color="#ffffff" />
      <Element :for="(title, index) in $titles" key="$title.id"
        :x="48 + $index * 240" y="48" w="220" h="140" color="#24404f">
        <Text x="16" y="52" size="28" :content="$title.name" />
      </Element>
    </Element>
  `,
  state: () => ({ titles: TITLES, focus: 0 }),
  input: {
    left() {
      this.focus = Math.max(this.focus - 1, 0);
    },
    right() {
      this.focus = Math.min(this.focus + 1, TITLES.length - 1);
    },
    enter() {
      this.$router.to(`/series/${TITLES[this.focus].id}`);
    },
  },
});
