// Package guard is a validating admission webhook that holds changes to CRDs
// against the upgrade check. It needs no hub, no database and no rights.
package guard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// Label opts one CRD in. Its value is "warn" or "enforce".
const Label = "hubd/guard"

const (
	warn    = "warn"
	enforce = "enforce"

	maxRequest = 25 << 20
	// The API server cuts longer warnings, and drops those past 4096 characters in all.
	maxWarning = 250
	maxListed  = 12
)

// Guard answers AdmissionReviews.
type Guard struct {
	// Warn and Enforce name the API groups that are opted in as a whole.
	Warn, Enforce []string
	Log           zerolog.Logger
}

// review is the part of admission.k8s.io/v1's AdmissionReview that is used here.
type review struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Request    *request  `json:"request,omitempty"`
	Response   *response `json:"response,omitempty"`
}

type request struct {
	UID       string          `json:"uid"`
	Operation string          `json:"operation"`
	Object    json.RawMessage `json:"object"`
	OldObject json.RawMessage `json:"oldObject"`
}

type response struct {
	UID      string   `json:"uid"`
	Allowed  bool     `json:"allowed"`
	Status   *status  `json:"status,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

type status struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// header is what decides whether an object is guarded.
type header struct {
	Kind     string
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Spec struct{ Group string }
}

func (g *Guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in review
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&in); err != nil {
		http.Error(w, fmt.Sprintf("send an AdmissionReview as JSON, of at most %d MiB: %v", maxRequest>>20, err), http.StatusBadRequest)
		return
	}
	if in.Request == nil {
		http.Error(w, "the AdmissionReview has no request", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(review{APIVersion: in.APIVersion, Kind: in.Kind, Response: g.judge(in.Request)}); err != nil {
		g.Log.Warn().Err(err).Msg("could not answer the API server")
	}
}

// mode goes by the CRD as the cluster has it, so that an incoming one can
// neither opt in nor opt out. Of a label and a group, the stricter wins.
func (g *Guard) mode(old header) string {
	label := old.Metadata.Labels[Label]
	switch {
	case old.Kind != manifest.KindCRD:
		return ""
	case label == enforce || slices.Contains(g.Enforce, old.Spec.Group):
		return enforce
	case label == warn || slices.Contains(g.Warn, old.Spec.Group):
		return warn
	}
	return ""
}

func (g *Guard) judge(req *request) *response {
	answer := &response{UID: req.UID, Allowed: true}
	var old header
	if json.Unmarshal(req.OldObject, &old) != nil || g.mode(old) == "" {
		return answer // a creation, or not opted in
	}
	report := check(req, old.Metadata.Name)
	answer.Allowed = g.mode(old) == warn || !report.Verdict.AtLeast(compare.Unknown)
	g.Log.Info().Str("crd", old.Metadata.Name).Str("operation", req.Operation).
		Str("verdict", string(report.Verdict)).Bool("allowed", answer.Allowed).Msg("checked")

	if !answer.Allowed {
		answer.Status = &status{Code: http.StatusForbidden, Message: fmt.Sprintf("%s is guarded against this change:\n  %s\n%s",
			old.Metadata.Name, strings.Join(list(report, compare.Unknown), "\n  "), g.wayOut(old))}
		return answer
	}
	for _, line := range list(report, compare.Review) {
		answer.Warnings = append(answer.Warnings, model.OneLine(old.Metadata.Name+": "+line, maxWarning))
	}
	var next header
	if old.Metadata.Labels[Label] != "" && json.Unmarshal(req.Object, &next) == nil && next.Kind != "" && g.mode(next) == "" {
		answer.Warnings = append(answer.Warnings, fmt.Sprintf("%s: this drops the label %s, so later changes are not checked", old.Metadata.Name, Label))
	}
	return answer
}

func check(req *request, name string) compare.Report {
	only := func(severity compare.Severity, message string) compare.Report {
		return compare.Report{Verdict: severity, Changes: []compare.Change{{Area: model.AreaCRDs, Severity: severity, Subject: name, Message: message}}}
	}
	if req.Operation == "DELETE" {
		return only(compare.Breaking, "deleting the CRD deletes all of its objects")
	}
	report, err := compare.CRDs(req.OldObject, req.Object)
	if err != nil {
		return only(compare.Unknown, err.Error())
	}
	return report
}

// list words the worst changes, down to a severity.
func list(report compare.Report, least compare.Severity) []string {
	var lines []string
	for _, change := range report.Changes {
		if change.Severity.AtLeast(least) {
			lines = append(lines, string(change.Severity)+": "+change.Message)
		}
	}
	if len(lines) > maxListed {
		return append(lines[:maxListed], fmt.Sprintf("and %d more; hubd diff lists all", len(lines)-maxListed))
	}
	return lines
}

func (g *Guard) wayOut(old header) string {
	if slices.Contains(g.Enforce, old.Spec.Group) {
		return fmt.Sprintf("To go ahead, first set the group %s to warn in the guard's configuration.", old.Spec.Group)
	}
	return fmt.Sprintf("To go ahead, first run: kubectl label --overwrite crd %s %s=%s", old.Metadata.Name, Label, warn)
}
