package model

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// A Code names a kind of problem. Codes are stable: programs may match on them.
type Code string

// The problem codes.
const (
	CodeUnreachable      Code = "unreachable"
	CodeNotFound         Code = "not-found"
	CodeUnauthorized     Code = "unauthorized"
	CodeRateLimited      Code = "rate-limited"
	CodeCertificate      Code = "certificate"
	CodeAddressRefused   Code = "address-refused"
	CodeTooLarge         Code = "too-large"
	CodeLinkRefused      Code = "link-refused"
	CodeInvalidSource    Code = "invalid-source"
	CodeInvalidYAML      Code = "invalid-yaml"
	CodeInvalidField     Code = "invalid-field"
	CodeUnknownField     Code = "unknown-field"
	CodeInvalidVersion   Code = "invalid-version"
	CodeInvalidBundle    Code = "invalid-bundle"
	CodeInvalidChart     Code = "invalid-chart"
	CodeInvalidIndex     Code = "invalid-index"
	CodeInvalidCatalog   Code = "invalid-catalog"
	CodeInvalidManifest  Code = "invalid-manifest"
	CodeInvalidIcon      Code = "invalid-icon"
	CodeInvalidGraph     Code = "invalid-graph"
	CodeSQLiteCatalog    Code = "sqlite-catalog"
	CodeRenderFailed     Code = "render-failed"
	CodeDigestMismatch   Code = "digest-mismatch"
	CodeInvalidSignature Code = "invalid-signature"
	CodeUnsigned         Code = "unsigned"
	CodeDuplicateVersion Code = "duplicate-version"
	CodeNothingFound     Code = "nothing-found"
	CodeRemovalHeld      Code = "removal-held"
	CodeInternal         Code = "internal"
)

// A Problem is something wrong in a source. It is also an error, so that its
// code and place survive being returned.
type Problem struct {
	Code    Code   `json:"code"`
	Path    string `json:"path"` // a file within the source, or a URL
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// Transient marks what may heal with no change to the source's listing.
	Transient bool `json:"transient"`
	// Warning marks a problem that cost a field, not a release.
	Warning bool `json:"warning,omitempty"`
}

// Problemf returns a permanent problem.
func Problemf(code Code, path, format string, args ...any) Problem {
	return Problem{Code: code, Path: path, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a problem that leaves its release listed.
func Warningf(code Code, path, format string, args ...any) Problem {
	p := Problemf(code, path, format, args...)
	p.Warning = true
	return p
}

// AsProblem returns the problem within err. Where there is none, or it has no
// path, code and path fill the gap.
func AsProblem(err error, code Code, path string) Problem {
	p, ok := errors.AsType[Problem](err)
	if !ok {
		return Problem{Code: code, Path: path, Message: err.Error()}
	}
	p.Path = cmp.Or(p.Path, path)
	return p
}

// WithFix returns p with advice on how to mend it.
func (p Problem) WithFix(format string, args ...any) Problem {
	p.Fix = fmt.Sprintf(format, args...)
	return p
}

// AsWarning returns p marked as having cost no release.
func (p Problem) AsWarning() Problem {
	p.Warning = true
	return p
}

// AsWarnings marks each of problems as a warning, and returns them.
func AsWarnings(problems []Problem) []Problem {
	for i := range problems {
		problems[i].Warning = true
	}
	return problems
}

// AsTransient returns p marked as worth another try.
func (p Problem) AsTransient() Problem {
	p.Transient = true
	return p
}

// Place returns the path, with the line where it is known.
func (p Problem) Place() string {
	if p.Line == 0 {
		return p.Path
	}
	return p.Path + ":" + strconv.Itoa(p.Line)
}

func (p Problem) Error() string {
	text := p.Message
	if p.Path != "" {
		text = p.Place() + ": " + text
	}
	if p.Fix != "" {
		text += " (" + p.Fix + ")"
	}
	return text
}

// particulars matches what differs between the messages of one cause: quoted
// text, versions, hosts and paths.
var particulars = regexp.MustCompile(`"[^"]*"|\S*[\d./]\S*`)

// RankProblems puts errors before warnings, and within each, the many repeats
// of a cause last. A list that is then cut short still shows the rare causes.
func RankProblems(problems []Problem) []Problem {
	const examples = 3
	var ranks [4][]Problem
	seen := map[string]int{}
	for _, p := range problems {
		rank := 0
		if p.Warning {
			rank = 2
		}
		cause := fmt.Sprint(rank, p.Code, particulars.ReplaceAllString(p.Message, ""))
		if seen[cause]++; seen[cause] > examples {
			rank++
		}
		ranks[rank] = append(ranks[rank], p)
	}
	return append([]Problem{}, slices.Concat(ranks[:]...)...) // never null in JSON
}
