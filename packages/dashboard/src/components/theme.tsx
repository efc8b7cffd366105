import type { JSX } from 'preact';
import { Icon } from './icon.tsx';

const KEY = 'stafett-theme';

export function restoreTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? '';
}

/** Switching back to the system's theme follows the system again. */
function switchTheme(): void {
  if (localStorage.getItem(KEY) === otherThanSystem()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, otherThanSystem());
  restoreTheme();
}

function otherThanSystem(): string {
  return matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
}

export function ThemeButton(): JSX.Element {
  return (
    <button type="button" class="plain" title="Switch theme" aria-label="Switch theme" onClick={switchTheme}>
      <Icon name="contrast" />
    </button>
  );
}
