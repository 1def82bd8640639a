/** The package version, put in by the build. */
declare const TERMWARD_VERSION: string;
