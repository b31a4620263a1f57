// Package bench measures the built hubd against its targets. Run it with
// "make bench"; docs/performance.md has the method and the figures.
package bench
