import { render } from 'preact';
import { App } from './app.tsx';
import { restoreTheme } from './components/theme.tsx';

// The page is at /ui/, under whatever prefix a proxy gives the API.
render(<App url={new URL('..', location.href).href} />, document.body);
// Last, since it throws in a browser that blocks storage.
restoreTheme();
