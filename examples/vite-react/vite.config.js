import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  // Sets from 2020 on. Older ones need a build without module scripts, as in the webpack 4 example.
  build: { target: 'chrome68' },
});
