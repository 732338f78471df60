// What a platform's detector reports with. None of them reads a serial number, a MAC address or an
// advertising id.

/**
 * Sets `key` to what `read` returns, unless that throws or is no text: a missing privilege is no
 * error.
 */
export type SetLabel = (
  key: 'platform' | 'brand' | 'model' | 'chipset' | 'firmware',
  read: () => unknown,
) => void;
