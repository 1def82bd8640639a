/** The VS Code releases that the tests run on, each as a desktop build and as code-server. */
export const NEWEST = { desktop: '1.114.0', server: '4.114.0' };
export const OLDEST = { desktop: '1.99.3', server: '4.99.4' };
export const RELEASES = [NEWEST, OLDEST];
