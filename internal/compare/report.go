// Package compare tells what an upgrade changes, and what it may break.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/hubd/internal/model"
)

// A Severity is how much one change matters.
type Severity string

// A Verdict is the worst severity among a report's changes.
type Verdict = Severity

// The severities, mildest first.
const (
	Safe     Severity = "safe"
	Review   Severity = "review"
	Unknown  Severity = "unknown"
	Breaking Severity = "breaking"
)

// Severities lists every severity, mildest first.
var Severities = []Severity{Safe, Review, Unknown, Breaking}

// AtLeast reports whether s is as bad as other, or worse.
func (s Severity) AtLeast(other Severity) bool { return s.rank() >= other.rank() }

func (s Severity) rank() int { return slices.Index(Severities, s) }

// The areas that are compared beside those of a footprint.
const (
	AreaKubernetes   model.Area = "kubernetes"
	AreaValues       model.Area = "values"
	AreaInstallModes model.Area = "installModes"
)

// A Change is one difference between two releases.
type Change struct {
	Area     model.Area `json:"area"`
	Severity Severity   `json:"severity"`
	// Subject is what changed: a CRD, a resource, an image, a webhook or a value.
	Subject string `json:"subject"`
	// Path is the place within a CRD, for programs: "spec.scope" in the
	// definition itself, "v1/spec.size" in a version's schema. Message repeats it.
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

func (c Change) String() string { return c.Subject + ": " + c.Message }

// A Report is the outcome of a comparison.
type Report struct {
	Verdict Verdict  `json:"verdict"`
	Changes []Change `json:"changes"` // worst first
}

// changes gathers a report.
type changes []Change

func (c *changes) add(area model.Area, severity Severity, subject, format string, args ...any) {
	*c = append(*c, Change{Area: area, Severity: severity, Subject: subject, Message: fmt.Sprintf(format, args...)})
}

func (c *changes) report() Report {
	slices.SortFunc(*c, func(a, b Change) int {
		return cmp.Or(b.Severity.rank()-a.Severity.rank(), cmp.Compare(a.Area, b.Area),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	if len(*c) == 0 {
		return Report{Verdict: Safe, Changes: []Change{}}
	}
	return Report{Verdict: (*c)[0].Severity, Changes: slices.Compact(*c)}
}

// keysOfBoth returns the keys that either map has.
func keysOfBoth[K comparable, V any](a, b map[K]V) []K {
	keys := slices.AppendSeq(make([]K, 0, len(a)), maps.Keys(a))
	for key := range b {
		if _, seen := a[key]; !seen {
			keys = append(keys, key)
		}
	}
	return keys
}

// without returns the entries of a that b lacks, in their order.
func without[T comparable](a, b []T) []T {
	in := make(map[T]bool, len(b))
	for _, item := range b {
		in[item] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(item T) bool { return in[item] })
}
