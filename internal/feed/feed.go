// Package feed writes the hub's news as Atom.
package feed

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"time"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
)

// MediaType is that of an Atom feed.
const MediaType = "application/atom+xml"

// A Feed tells stories. Path is its own, and Page that of what it follows.
type Feed struct {
	Title               string
	BaseURL, Path, Page string
	Stories             []catalog.Story // newest first
}

type document struct {
	XMLName xml.Name  `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string    `xml:"id"`
	Title   string    `xml:"title"`
	Updated time.Time `xml:"updated"`
	Author  string    `xml:"author>name"`
	Links   []link    `xml:"link"`
	Entries []entry   `xml:"entry"`
}

// An entry's text is plain, so that a publisher's words are never markup.
type entry struct {
	ID         string     `xml:"id"`
	Title      string     `xml:"title"`
	Updated    time.Time  `xml:"updated"`
	Links      []link     `xml:"link"`
	Categories []category `xml:"category"`
	Summary    string     `xml:"summary"`
}

type link struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type category struct {
	Term string `xml:"term,attr"`
}

// Atom returns the feed's XML.
func (f Feed) Atom() ([]byte, error) {
	doc := document{
		ID: f.BaseURL + f.Path, Title: f.Title, Author: "hubd", Updated: time.Unix(0, 0).UTC(),
		Links: []link{{"self", f.BaseURL + f.Path}, {"alternate", f.BaseURL + f.Page}},
	}
	for _, story := range f.Stories {
		doc.Entries = append(doc.Entries, f.entry(story))
	}
	if len(doc.Entries) > 0 {
		doc.Updated = doc.Entries[0].Updated
	}
	text, err := xml.MarshalIndent(doc, "", "  ")
	return append([]byte(xml.Header), text...), err
}

var verbs = map[model.EventType]string{
	model.EventPublished:   "was published",
	model.EventRepublished: "was republished with other content",
	model.EventWithdrawn:   "was withdrawn",
}

var marks = map[model.EventType]string{model.EventRepublished: " republished", model.EventWithdrawn: " withdrawn"}

func (f Feed) entry(s catalog.Story) entry {
	e := entry{Updated: s.Time.Truncate(time.Second), Categories: []category{{string(s.Type)}}}
	page := model.SourcePage(s.Source)
	if p := s.Package; p == nil {
		e.ID, e.Title, e.Summary = f.BaseURL+page, "Source "+s.Source+" is failing", s.Message
	} else {
		page = p.ReleasePage(s.Version)
		// Not the page, which moves when listings are joined.
		e.ID = f.BaseURL + s.Ref.ReleasePath(s.Version)
		e.Title = fmt.Sprintf("%s %s%s (%s)", cmp.Or(p.Profile.DisplayName, p.Name), s.Version, marks[s.Type], p.Method)
		e.Summary = fmt.Sprintf("%s %s %s.", s.Ref, s.Version, verbs[s.Type])
	}
	e.Links = []link{{"alternate", f.BaseURL + page}}
	if s.Type != model.EventPublished {
		e.ID += fmt.Sprint("#event-", s.ID)
	}
	if s.Verdict != "" {
		changes := f.BaseURL + s.Package.ComparePage(s.Previous, s.Version)
		e.Title += ": " + string(s.Verdict)
		e.Summary += fmt.Sprintf(" Verdict on the upgrade from %s: %s. What changes: %s", s.Previous, s.Verdict, changes)
		e.Links, e.Categories = append(e.Links, link{"related", changes}), append(e.Categories, category{string(s.Verdict)})
	}
	if !s.Curated {
		e.Title, e.Categories = "[uncurated] "+e.Title, append(e.Categories, category{"uncurated"})
	}
	return e
}
