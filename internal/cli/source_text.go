package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"example.com/hubd/internal/model"
)

// recentRows bounds each history in a source's text; the JSON has all of it.
const recentRows = 10

func moment(t time.Time) string { return t.Local().Format(time.DateTime) }

func trustOf(s model.SourceInfo) string {
	switch {
	case s.Curated:
		return "curated"
	case s.Verified:
		return "verified"
	}
	return "unverified"
}

// labelled writes the value after its label, if there is one.
func labelled(w io.Writer, label, value string) {
	if value != "" {
		row(w, label+":", value)
	}
}

func writeGrant(w io.Writer, g *model.Grant) {
	labelled(w, "Name", g.Name)
	labelled(w, "Token", g.Token)
	labelled(w, "Webhook URL", g.WebhookURL)
	labelled(w, "Webhook secret", g.WebhookSecret)
	labelled(w, "Proof", g.Proof.Value)
	row(w)
	if g.Token+g.WebhookSecret != "" {
		row(w, "Keep what is secret now: it is not shown again.")
	}
	switch {
	case g.Standing == model.StandingClaimed:
		row(w, "To prove the claim, take the proof and "+g.Proof.How+".")
		row(w, "Then, with this token as HUBD_TOKEN: hubd source sync "+g.Name)
	case g.Standing == model.StandingWaiting:
		row(w, "The source is read and listed once the hub's host approves it.")
	case g.Proof.Value != "":
		row(w, "For the verified mark, take the proof and "+g.Proof.How+".")
	}
}

func writePreview(w io.Writer, p *model.Preview) {
	labelled(w, "Name", p.Name)
	labelled(w, "Kind", string(p.Kind))
	labelled(w, "Found", english.Plural(p.Releases, "release", ""))
	if len(p.Packages) > 0 {
		row(w)
		row(w, "REF", "NEWEST", "DESCRIPTION")
	}
	for _, found := range p.Packages {
		row(w, model.Ref{Source: p.Name, Method: found.Method, Name: found.Name}.String(), found.Version, model.OneLine(found.Description, 70))
	}
	if p.Partial {
		row(w, "There may be more: this is a sample.")
	}
	writeSourceProblems(w, p.Problems)
}

func writeSourceState(w io.Writer, s *model.SourceStatus) {
	labelled(w, "Kind", string(s.Kind))
	labelled(w, "Trust", trustOf(s.SourceInfo))
	labelled(w, "State", string(s.State))
	if s.LastSync != nil {
		labelled(w, "Last sync", moment(*s.LastSync))
	}
	labelled(w, "Packages", fmt.Sprint(s.Packages))
}

func writeSourceProblems(w io.Writer, problems []model.Problem) {
	if len(problems) > 0 {
		row(w)
	}
	for _, p := range problems {
		level := "error"
		if p.Warning {
			level = "warning"
		}
		row(w, level+": "+p.Error())
	}
}

func writeRegistration(w io.Writer, d *model.RegistrationDetail) {
	settings := d.Settings
	for _, fact := range [][2]string{
		{"Name", d.Name},
		{"Standing", string(d.Standing)},
		{"Blocked for", d.BlockReason},
		{"Deprecated", d.Deprecation},
		{"URL", settings.URL},
		{"Path", settings.Path},
		{"Ref", settings.Ref},
		{"Tags", settings.Tags},
		{"Include", strings.Join(settings.Include, ", ")},
		{"Exclude", strings.Join(settings.Exclude, ", ")},
		{"Assets", strings.Join(settings.Assets, ", ")},
		{"Catalog image", settings.CatalogImage},
		{"Signing key", model.OneLine(settings.SigningKey, 70)},
		{"Webhook URL", d.WebhookURL},
		{"Proof", d.Proof.Value},
	} {
		labelled(w, fact[0], fact[1])
	}
	if !d.Verified && d.Standing == model.StandingApproved || d.Standing == model.StandingClaimed {
		labelled(w, "To prove it", d.Proof.How)
	}
	if !d.Expires.IsZero() {
		labelled(w, "Expires", moment(d.Expires))
	}
	for _, claim := range d.Claims {
		labelled(w, fmt.Sprint("Claim ", claim.ID), "made "+moment(claim.Made)+", proved with "+claim.Proof+"; waits for the host")
	}
	if d.Status != nil {
		writeSourceState(w, d.Status)
		writeSourceProblems(w, d.Status.Problems)
	}
	writeSourceHistory(w, d)
}

func writeSourceHistory(w io.Writer, d *model.RegistrationDetail) {
	if len(d.Syncs) > 0 {
		row(w)
		row(w, "SYNC", "STATE", "NEW", "REPUBLISHED", "WITHDRAWN", "TOOK", "FAILURE")
	}
	for _, s := range d.Syncs[:min(len(d.Syncs), recentRows)] {
		failure := ""
		if s.Failure != nil {
			failure = s.Failure.Message
		}
		row(w, moment(s.At), string(s.State), fmt.Sprint(s.Added), fmt.Sprint(s.Republished), fmt.Sprint(s.Withdrawn), time.Duration(s.Duration).String(), failure)
	}
	if len(d.Changes) > 0 {
		row(w)
		row(w, "CHANGE", "BY", "ACTION", "DETAIL")
	}
	for _, e := range d.Changes[:min(len(d.Changes), recentRows)] {
		row(w, moment(e.At), string(e.Actor), e.Action, e.Detail)
	}
}
