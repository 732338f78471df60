import { defineConfig } from '@playwright/test';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const folders = (process.env.PATH ?? '').split(delimiter);
const installed = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(
  existsSync,
);

export default defineConfig({
  testDir: 'tests',
  // Tests that run side by side would measure each other.
  workers: 1,
  timeout: 60_000,
  // With neither of these, Playwright uses the browser from `npx playwright install chromium`.
  use: { launchOptions: { executablePath: process.env.CHROMIUM || installed } },
});
