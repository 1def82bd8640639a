export { findCli } from './findCli';
export { refreshShims } from './shims';
