// Package catalog reads OLM's file-based catalogs. Unlike OLM's own loader, it
// goes on past a broken object, keeps versions and names as they were written,
// and never holds more than one object parsed.
package catalog

import (
	"io"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// A Catalog gathers objects from files in any order, and joins them by package.
type Catalog struct {
	Packages map[string]*Package
	// Partial is true when some object could not be read.
	Partial bool
	// Objects counts those of OLM's schemas, whatever their package.
	Objects  int
	Problems []model.Problem

	admits func(name string) bool
	limit  int64
}

// A Package is all that a catalog says under one name.
type Package struct {
	model.Declaration
	Description string
	Icon        string // base64
	Path        string // of its olm.package object, or empty where it has none
	Bundles     map[string]*Bundle

	deprecatedChannels map[string]string
}

// New returns an empty catalog that keeps the packages that admits lets through,
// and refuses any one object of over limit bytes.
func New(admits func(name string) bool, limit int64) *Catalog {
	return &Catalog{Packages: map[string]*Package{}, admits: admits, limit: limit}
}

// Lose records a problem that may have cost an object.
func (c *Catalog) Lose(p model.Problem) {
	c.Partial = true
	c.Problems = append(c.Problems, p)
}

// Add reads the file at path. Objects of unknown schemas are passed over.
func (c *Catalog) Add(path string, content io.Reader) {
	empty := true
	documents(content, c.limit, func(d document) {
		var nodes []*yamldoc.Node
		if d.err == nil {
			nodes, d.err = yamldoc.Parse(d.text)
		}
		at := place{path: path, offset: d.line - 1}
		if d.err != nil {
			c.Lose(at.locate(model.AsProblem(d.err, model.CodeInvalidCatalog, "")))
		}
		if len(nodes) > 0 {
			c.addObject(at, nodes[0], d.text)
		}
		empty = empty && len(nodes) == 0 && d.err == nil
	})
	if empty {
		c.Lose(model.Warningf(model.CodeInvalidCatalog, path, "the file is empty, so nothing is withdrawn").WithFix("fill it or remove it"))
	}
}

// A place is where a document lies.
type place struct {
	path   string
	offset int // the lines before it
}

func (at place) locate(p model.Problem) model.Problem {
	p.Path, p.Line = at.path, max(p.Line, 1)+at.offset
	return p
}

func (at place) problem(node *yamldoc.Node, format string, args ...any) model.Problem {
	return at.locate(yamldoc.At(node, model.Problemf(model.CodeInvalidCatalog, "", format, args...)))
}

func text(node *yamldoc.Node, keys ...string) string {
	return strings.TrimSpace(yamldoc.Text(node, keys...))
}

var schemas = []string{declcfg.SchemaPackage, declcfg.SchemaChannel, declcfg.SchemaBundle, declcfg.SchemaDeprecation}

func (c *Catalog) addObject(at place, node *yamldoc.Node, source []byte) {
	schema, name := text(node, "schema"), text(node, "package")
	// opm writes the schema last, so it is the first thing that a cut file lacks.
	if schema == "" && text(node, "kind") == "" {
		c.Lose(at.problem(node, "an object has no schema").WithFix("if the file is no part of the catalog, name it in .indexignore"))
	}
	if !slices.Contains(schemas, schema) {
		return
	}
	c.Objects++
	if schema == declcfg.SchemaPackage {
		name = text(node, "name")
	}
	if name == "" || schema != declcfg.SchemaDeprecation && text(node, "name") == "" {
		c.Lose(at.problem(node, "an %s object lacks its name or its package", schema))
		return
	}
	if !c.admits(name) {
		return
	}
	p := c.Packages[name]
	if p == nil {
		p = &Package{Method: model.MethodOLM, Name: name, Bundles: map[string]*Bundle{}, deprecatedChannels: map[string]string{}}
		c.Packages[name] = p
	}
	switch schema {
	case declcfg.SchemaPackage:
		c.addPackage(p, at, node)
	case declcfg.SchemaChannel:
		c.addChannel(p, at, node)
	case declcfg.SchemaBundle:
		c.addBundle(p, at, node, source)
	case declcfg.SchemaDeprecation:
		c.addDeprecations(p, at, node)
	}
}

func (c *Catalog) decode(at place, node *yamldoc.Node, target any) {
	for _, p := range yamldoc.Decode("", node, target) {
		c.Problems = append(c.Problems, at.locate(p).AsWarning())
	}
}

func (c *Catalog) addPackage(p *Package, at place, node *yamldoc.Node) {
	if p.Path != "" {
		c.Problems = append(c.Problems, at.problem(node, "package %s is also declared in %s, which is the one used", p.Name, p.Path).AsWarning())
		return
	}
	p.Path, p.DefaultChannel = at.path, text(node, "defaultChannel")
	p.Description, p.Icon = text(node, "description"), text(node, "icon", "base64data")
}

func (c *Catalog) addChannel(p *Package, at place, node *yamldoc.Node) {
	channel := model.DeclaredChannel{Name: text(node, "name")}
	if slices.ContainsFunc(p.Channels, func(known model.DeclaredChannel) bool { return known.Name == channel.Name }) {
		c.Problems = append(c.Problems, at.problem(node, "%s has channel %s twice; the first is used", p.Name, channel.Name).AsWarning())
		return
	}
	var entries []declcfg.ChannelEntry
	c.decode(at, yamldoc.Get(node, "entries"), &entries)
	for _, e := range entries {
		channel.Entries = append(channel.Entries, model.ChannelEntry{Bundle: e.Name, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange})
	}
	p.Channels = append(p.Channels, channel)
}

func (c *Catalog) addDeprecations(p *Package, at place, node *yamldoc.Node) {
	var entries []declcfg.DeprecationEntry
	c.decode(at, yamldoc.Get(node, "entries"), &entries)
	for _, e := range entries {
		notice := model.OneLine(e.Message, 1000)
		if notice == "" {
			notice = "The catalog marks this as deprecated."
		}
		switch e.Reference.Schema {
		case declcfg.SchemaPackage:
			p.Deprecation = notice
		case declcfg.SchemaChannel:
			p.deprecatedChannels[e.Reference.Name] = notice
		case declcfg.SchemaBundle:
			if p.DeprecatedBundles == nil {
				p.DeprecatedBundles = map[string]string{}
			}
			p.DeprecatedBundles[e.Reference.Name] = notice
		}
	}
}

// Join completes p once all files are added. Parts that do not meet are the
// only sign of a catalog that was cut between two objects, so they make it partial.
func (c *Catalog) Join(p *Package) {
	place, unplaced := p.Path, len(p.Bundles)
	if place == "" {
		place = p.Name
	}
	lose := func(format string, args ...any) {
		c.Lose(model.Warningf(model.CodeInvalidCatalog, place, format, args...).WithFix("see that opm validate passes; until then, nothing is withdrawn"))
	}
	if p.Path == "" {
		lose("%s has no olm.package object", p.Name)
	}
	slices.SortFunc(p.Channels, func(a, b model.DeclaredChannel) int { return strings.Compare(a.Name, b.Name) })
	placed := map[string]bool{}
	for i, channel := range p.Channels {
		p.Channels[i].Deprecation = p.deprecatedChannels[channel.Name]
		var absent []string
		for _, entry := range channel.Entries {
			if p.Bundles[entry.Bundle] == nil {
				absent = append(absent, entry.Bundle)
			} else if !placed[entry.Bundle] {
				placed[entry.Bundle] = true
				unplaced--
			}
		}
		if len(absent) > 0 {
			lose("channel %s of %s lists bundles that the catalog lacks: %s", channel.Name, p.Name, model.OneLine(strings.Join(absent, ", "), 200))
		}
	}
	switch {
	case len(p.Channels) == 0:
		lose("%s has no channel", p.Name)
	case unplaced > 0:
		c.Problems = append(c.Problems, model.Warningf(model.CodeInvalidCatalog, place, "%d of the bundles of %s are in no channel, so OLM will not install them", unplaced, p.Name))
	}
}

// Heads returns the bundles that no other in their channel replaces or skips.
func (p *Package) Heads() map[string]bool {
	heads := map[string]bool{}
	for _, channel := range p.Channels {
		superseded := map[string]bool{}
		for _, entry := range channel.Entries {
			for _, older := range append([]string{entry.Replaces}, entry.Skips...) {
				superseded[older] = true
			}
		}
		for _, entry := range channel.Entries {
			heads[entry.Bundle] = heads[entry.Bundle] || !superseded[entry.Bundle]
		}
	}
	return heads
}
