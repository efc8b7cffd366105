import { expect } from 'vitest';

/** Loads /ui as a browser would: the page, then everything that it links to. */
export async function expectDashboard(url: string): Promise<void> {
  const page = await fetch(`${url}/ui`);
  expect([page.status, page.headers.get('content-type')]).toEqual([200, expect.stringContaining('text/html')]);
  const links = [...(await page.text()).matchAll(/\b(?:src|href)="([^"#]+)"/g)].map(([, link]) => link as string);
  expect(links).toContainEqual(expect.stringMatching(/\.js$/));
  for (const link of links) {
    const asset = await fetch(new URL(link, page.url));
    expect([link, asset.status, (await asset.text()) !== '']).toEqual([link, 200, true]);
  }
}
