// Package chart turns a Helm chart, as an archive or a folder, into a release.
package chart

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// A Chart is what an archive holds.
type Chart struct {
	source.Result
	// SignKey is the key that the chart says it is signed with.
	SignKey helm.SignKey
}

// readmeNames holds, in lower case, the names that helm show readme looks for.
var readmeNames = []string{"readme.md", "readme.txt", "readme"}

// Read returns the release in an archive, for the caller to say where Helm gets
// it. place names the archive in problems; the error is a [model.Problem].
func Read(ctx context.Context, env *source.Env, place string, archive []byte) (Chart, error) {
	r := reader{env: env, archive: archive, place: place}
	return r.read(ctx)
}

type reader struct {
	env      *source.Env
	archive  []byte
	place    string
	isFolder bool
	problems []model.Problem
}

// locate turns a problem's path within the chart into one within the source.
func (r *reader) locate(p model.Problem) model.Problem {
	switch {
	case r.isFolder:
		p.Path = path.Join(r.place, p.Path)
	case p.Path != "":
		p.Message = p.Place() + ": " + p.Message
		fallthrough
	default:
		p.Path, p.Line = r.place, 0
	}
	return p
}

func (r *reader) fail(err error) (Chart, error) {
	return Chart{}, r.locate(model.AsProblem(err, model.CodeInvalidChart, ""))
}

func (r *reader) warn(problems ...model.Problem) {
	for _, p := range problems {
		r.problems = append(r.problems, r.locate(p).AsWarning())
	}
}

func describesChart(name string) bool {
	return name == helm.ChartFile || name == helm.RequirementsFile || name == helm.ValuesFile || name == helm.SchemaFile ||
		slices.Contains(readmeNames, strings.ToLower(name))
}

func (r *reader) read(ctx context.Context) (Chart, error) {
	files, err := helm.Unpack(r.archive, r.env.Limits, describesChart)
	if err != nil {
		return r.fail(err)
	}
	chart, warnings, err := helm.ParseChart(files)
	if err != nil {
		return r.fail(err)
	}
	if chart.IsLibrary() {
		return Chart{}, nil
	}
	annotations, annotationWarnings := chart.ReadAnnotations()
	r.warn(slices.Concat(warnings, annotationWarnings, linksIn(files))...)

	release := &model.Release{
		Method:    model.MethodHelm,
		Metadata:  chart.Metadata(annotations),
		Digest:    model.DigestOf(r.archive),
		Changelog: annotations.Changelog,
		Helm:      &model.HelmChart{Chart: chart.Name, Version: chart.Version},
	}
	if err := r.addFootprint(ctx, release, annotations); err != nil {
		return Chart{}, err
	}
	release.Readme, release.ReadmeBase = r.store(readme(files)), browsableAt(chart)
	release.Examples = r.store(annotations.Examples)
	release.Helm.Values, release.Helm.Schema = r.store(files[helm.ValuesFile]), r.store(files[helm.SchemaFile])
	for _, d := range chart.Dependencies {
		release.Dependencies = append(release.Dependencies, model.Dependency{Type: "chart", Name: d.Name, Version: d.Version, Repository: d.Repository})
	}
	if chart.Icon != "" {
		if release.Icon, err = r.env.FetchIcon(ctx, chart.Icon); err != nil {
			r.problems = append(r.problems, model.AsProblem(err, model.CodeInvalidIcon, r.place))
		}
	}
	return Chart{Release: release, Problems: r.problems, SignKey: annotations.SignKey}, nil
}

func linksIn(files helm.Files) (warnings []model.Problem) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name] == nil {
			warnings = append(warnings, model.Warningf(model.CodeLinkRefused, name, "this is a link, which Helm takes for an empty file").
				WithFix("publish the file that helm package writes"))
		}
	}
	return warnings
}

func (r *reader) store(data []byte) model.Digest {
	if len(data) == 0 {
		return ""
	}
	return r.env.Files.Put(data)
}

func readme(files helm.Files) []byte {
	for _, wanted := range readmeNames {
		first := ""
		for name := range files {
			if strings.EqualFold(name, wanted) && (first == "" || name < first) {
				first = name
			}
		}
		if first != "" {
			return files[first]
		}
	}
	return nil
}

// browsableAt returns the chart's folder on a git host, where its links name it.
func browsableAt(chart *helm.Chart) string {
	for _, address := range append([]string{chart.Home}, chart.Sources...) {
		address = strings.TrimRight(address, "/")
		if model.IsWebURL(address) && strings.Contains(address, "/tree/") && path.Base(address) == chart.Name {
			return address + "/"
		}
	}
	return ""
}
