// Package packaging holds the files of the Debian package, and the tests of what
// `make dist` builds.
package packaging
