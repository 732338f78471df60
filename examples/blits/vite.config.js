import { preCompiler, reactivityGuard } from '@lightningjs/blits/vite';
import { defineConfig } from 'vite';

export default defineConfig({
  // Blits' other plugins are for `.blits` files and generated fonts, and this app has neither.
  plugins: [reactivityGuard(), preCompiler()],
  build: { target: 'chrome68' },
});
