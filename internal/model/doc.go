// Package model holds the words that every other package speaks: sources,
// packages, releases, footprints, channels, operators and problems. Its JSON
// forms are both stored and served, so a field may be added but not renamed.
package model
