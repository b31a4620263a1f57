package model

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CapabilityLevels lists the operator capability levels, lowest first.
var CapabilityLevels = []string{"Basic Install", "Seamless Upgrades", "Full Lifecycle", "Deep Insights", "Auto Pilot"}

// Categories lists the categories that other spellings are folded into.
var Categories = []string{
	"AI/Machine Learning", "Application Runtime", "Big Data", "Cloud Provider", "Database",
	"Developer Tools", "Drivers and plugins", "Integration & Delivery", "Logging & Tracing",
	"Modernization & Migration", "Monitoring", "Networking", "OpenShift Optional", "Security",
	"Storage", "Streaming & Messaging",
}

// Bounds on text that is kept in memory for every listing.
const (
	maxLabel       = 120
	maxDescription = 300
	maxListed      = 50
)

// Tidy brings a publisher's metadata into the form that the hub shows: single
// lines of bounded length, known spellings, no repeats and only web links.
func (m *Metadata) Tidy() {
	for _, label := range []*string{&m.DisplayName, &m.Maturity, &m.License, &m.Provider, &m.AppVersion, &m.KubeVersion} {
		*label = OneLine(*label, maxLabel)
	}
	m.Maturity = strings.ToLower(m.Maturity)
	m.Description = OneLine(m.Description, maxDescription)
	m.Capability = knownSpelling(m.Capability, CapabilityLevels)
	m.Keywords = tidyLabels(m.Keywords, nil)
	m.Categories = tidyLabels(m.Categories, Categories)
	m.Maintainers = slices.DeleteFunc(slices.Clone(m.Maintainers), func(p Maintainer) bool { return p.Name == "" && p.Email == "" })
	for i, p := range m.Maintainers {
		if !IsWebURL(p.URL) {
			m.Maintainers[i].URL = ""
		}
	}
	m.Links = slices.DeleteFunc(slices.Clone(m.Links), func(l Link) bool { return !IsWebURL(l.URL) })
}

// IsWebURL reports whether s is an absolute http or https address.
func IsWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// OneLine folds white space and control characters, and cuts s to limit runes.
func OneLine(s string, limit int) string {
	var words []string
	length := 0
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		if words, length = append(words, word), length+utf8.RuneCountInString(word); length > limit {
			break // the rest would be cut
		}
	}
	line := strings.Join(words, " ")
	if runes := []rune(line); len(runes) > limit {
		return strings.TrimSpace(string(runes[:limit-1])) + "…"
	}
	return line
}

func tidyLabels(labels, known []string) []string {
	var tidy []string
	for _, label := range labels {
		if spelled := knownSpelling(label, known); spelled != "" {
			label = spelled
		}
		if label = OneLine(label, maxLabel); label != "" && len(tidy) < maxListed && !slices.Contains(tidy, label) {
			tidy = append(tidy, label)
		}
	}
	return tidy
}

// knownSpelling returns the entry of known that has the same letters as s.
func knownSpelling(s string, known []string) string {
	letters := func(s string) string {
		return strings.Map(func(r rune) rune {
			if !unicode.IsLetter(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, s)
	}
	want := letters(s)
	for _, k := range known {
		if letters(k) == want {
			return k
		}
	}
	return ""
}
