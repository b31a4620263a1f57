//go:build !linux

package helm

// capMemory leaves the limit to [watch]: only Linux counts mapped memory against one.
func capMemory(int64) error { return nil }
