import Blits from '@lightningjs/blits';
import { TITLES } from './catalog.js';

export default Blits.Component('Series', {
  template: `
    <Element w="1280" h="720" color="#3b2a55">
      <Text x="48" y="48" size="56" :content="$name" />
    </Element>
  `,
  props: { id: '' },
  computed: {
    name() {
      return TITLES.find((title) => title.id === this.id)?.name;
    },
  },
});
