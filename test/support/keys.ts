/** What `startInstall` gives its processes, unless a test says otherwise. */
export const API_KEY = 'test-admin-key-0123456789abcdef';
export const CLIENT_API_KEY = 'test-client-key-0123456789abcdef';
export const SIGNING_SECRET = `whsec_${Buffer.from('a signing secret, only for tests').toString('base64')}`;
