package model

import "time"

// Limits bound what one source can make the hub read. Sizes are in bytes.
type Limits struct {
	Index          int64 // a Helm index or a catalog
	File           int64
	Archive        int64 // as downloaded
	Unpacked       int64
	Icon           int64
	RenderTime     time.Duration
	RenderMemory   int64
	Redirects      int
	SourceBytes    int64         // all of a registered source
	SourceReleases int           // likewise
	SourceTime     time.Duration // for one sync of a registered source
}

// DefaultLimits returns the limits that hold unless a flag changes them.
func DefaultLimits() Limits {
	const mib = 1 << 20
	return Limits{
		Index:          256 * mib,
		File:           32 * mib,
		Archive:        64 * mib,
		Unpacked:       256 * mib,
		Icon:           2 * mib,
		RenderTime:     20 * time.Second,
		RenderMemory:   1024 * mib,
		Redirects:      5,
		SourceBytes:    1024 * mib,
		SourceReleases: 20_000,
		SourceTime:     30 * time.Minute,
	}
}
