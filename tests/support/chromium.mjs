// Starts the machine's Chromium, headless and with its background traffic off.
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/chromium.mjs';

export function launchChromium(options = {}) {
  return chromium.launch({
    ...options,
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic'],
  });
}
