// Tizen 2.x and other WebKit-era sets have the Page Visibility API only under the `webkit` prefix.

export const VISIBILITY_EVENTS = ['visibilitychange', 'webkitvisibilitychange'];

export function isPageHidden(): boolean {
  const page: Document & { webkitHidden?: boolean } = document;
  return page.hidden || page.visibilityState === 'hidden' || !!page.webkitHidden;
}
