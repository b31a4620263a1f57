// Package faults tests the built hubd against what goes wrong around it: kills,
// database restarts, bad upstreams, input past the limits, and overload.
//
// The tests have the build tag "faults", and need Linux. With -short they run at
// smaller sizes. They assert outcomes, and log timings as lines that start with "figure:".
package faults
