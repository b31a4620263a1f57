// Package bundler makes an OLM bundle from plain manifests or a chart.
package bundler

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// A Result tells what was made. If any problem is no warning, nothing was written.
type Result struct {
	Package string `json:"package"`
	Version string `json:"version"`
	Folder  string `json:"folder"`
	model.Placement
	// Written and Removed hold the files that changed, or in a check, would.
	Written  []string        `json:"written"`
	Removed  []string        `json:"removed"`
	Problems []model.Problem `json:"problems"`
}

// A generator makes one bundle.
type generator struct {
	Result
	options Options
	config  channel.File
	input   input
	// existing is the bundle in the folder that is written. base is the one that
	// people's words are taken from: the same, or else an earlier version.
	existing, base *folder
	// origins holds the input's object for each file that is made from one.
	origins map[string]*object
}

// Generate writes the bundle that options describe.
func Generate(ctx context.Context, options Options) *Result {
	g := &generator{options: options, Written: []string{}, Removed: []string{}, Problems: []model.Problem{}}
	if err := g.run(ctx); err != nil {
		g.Problems = append(g.Problems, model.AsProblem(err, model.CodeInternal, ""))
	}
	return &g.Result
}

func (g *generator) run(ctx context.Context) error {
	w, err := workspace.Open(".")
	if err != nil {
		return err
	}
	defer w.Close()
	if err := g.configure(); err != nil {
		return err
	}
	if err := g.readInput(ctx, w); err != nil || g.failed() {
		return err
	}
	parts := g.split()
	if g.failed() {
		return nil
	}
	if err := g.identify(w, parts); err != nil {
		return err
	}
	files := g.assemble(parts)
	if g.failed() {
		return nil
	}
	if g.validate(files); g.failed() {
		return nil
	}
	g.noteUnpublished()
	return g.save(files)
}

// identify settles the bundle's version, folder, package and place in the graph.
func (g *generator) identify(w *workspace.Workspace, parts *parts) (err error) {
	name, version := g.input.guess(w, parts.deployments)
	versioned := strings.Contains(g.options.To, versionPlaceholder)
	if !versioned {
		if g.existing, err = readFolder(g.options.To); err != nil {
			return err
		}
		version = cmp.Or(version, g.existing.version())
	}
	if g.Version, err = fullVersion(cmp.Or(g.options.Version, version)); err != nil {
		return err
	}
	g.Folder = filepath.Clean(strings.ReplaceAll(g.options.To, versionPlaceholder, g.Version))
	earlier := []*folder{g.existing}
	if versioned {
		if g.existing, err = readFolder(g.Folder); err != nil {
			return err
		}
		if earlier, err = g.earlierFolders(); err != nil {
			return err
		}
	}
	if g.base = g.existing; g.base.csv == nil && len(earlier) > 0 {
		g.base = earlier[0]
	}

	g.Package = cmp.Or(g.options.Package, g.base.Package, strings.ToLower(cmp.Or(g.config.Name, name)))
	if faults := validation.IsDNS1123Subdomain(g.Package); len(faults) > 0 {
		return model.Problemf(model.CodeInvalidField, "", "%q cannot be a package's name", g.Package).WithFix("give one with --package, in lower-case letters, digits and hyphens")
	}
	if g.Bundle = bundleName(g.Package, g.Version); !g.isNewVersion() && g.base.Package == g.Package {
		g.Bundle = cmp.Or(yamldoc.Text(g.base.csv, "metadata", "name"), g.Bundle)
	}
	if err := g.place(earlier); err != nil || !versioned || g.existing.csv != nil {
		return err
	}
	return g.noteFork()
}

// fullVersion spells a version as OLM needs it: three numbers, and no "v".
func fullVersion(written string) (string, error) {
	if written == "" {
		return "", model.Problemf(model.CodeInvalidVersion, "", "nothing in the input tells the version").WithFix("give it with --version")
	}
	version, err := semver.NewVersion(written)
	if err != nil {
		return "", model.Problemf(model.CodeInvalidVersion, "", "%q is not a semantic version", written).WithFix("write it like 1.2.3")
	}
	return version.String(), nil
}

func bundleName(packageName, version string) string {
	return packageName + ".v" + strings.ToLower(strings.ReplaceAll(version, "+", "-"))
}

func (g *generator) isNewVersion() bool { return g.base.version() != g.Version }

func (g *generator) failed() bool { return slices.ContainsFunc(g.Problems, isError) }

func isError(p model.Problem) bool { return !p.Warning }

func (g *generator) report(p model.Problem) {
	if !slices.Contains(g.Problems, p) {
		g.Problems = append(g.Problems, p)
	}
}

// lose tells that the new CSV lacks something that people may have written. That
// needs --force, unless it stays in an earlier version's folder.
func (g *generator) lose(node *yamldoc.Node, format string, args ...any) {
	p := yamldoc.At(node, model.Warningf(model.CodeInvalidBundle, g.base.csvPath(), format, args...))
	if g.base == g.existing && !g.options.Force {
		p = p.WithFix("check the input, or remove it from the bundle with --force")
		p.Warning = false
	}
	g.report(p)
}
