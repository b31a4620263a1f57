//go:build bench

package bench

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// largest returns the releases that are hardest to show: that of the package
// with the most versions, one with the largest CRD, and the chart with the most CRDs.
func (h *corpusHub) largest(b *testing.B) []model.Match {
	longest := slices.MaxFunc(testenv.Truth(b, "olm-packages.tsv"), func(a, b map[string]string) int {
		x, _ := strconv.Atoi(a["versions"])
		y, _ := strconv.Atoi(b["versions"])
		return x - y
	})
	chart := slices.MaxFunc(testenv.Truth(b, "helm.tsv"), func(a, b map[string]string) int {
		return strings.Count(a["crds"], ",") - strings.Count(b["crds"], ",")
	})
	path := largestFile(b, filepath.Join(testenv.Corpus(b, "olm-bundles-1"), "*", "*", "*", "manifests", "*"))
	bundle := h.bundles[slices.IndexFunc(h.bundles, func(row map[string]string) bool { return strings.Contains(path, "/"+row["path"]+"/") })]
	return []model.Match{
		{Ref: model.Ref{Source: h.source.Name, Method: model.MethodOLM, Name: longest["package"]}, Version: longest["highest_stable"]},
		{Ref: model.Ref{Source: h.source.Name, Method: model.MethodOLM, Name: bundle["package"]}, Version: bundle["version"]},
		{Ref: model.Ref{Source: "charts", Method: model.MethodHelm, Name: chart["chart"]}, Version: chart["version"]},
	}
}

func largestFile(b *testing.B, glob string) (largest string) {
	var size int64
	for _, path := range must(filepath.Glob(glob))(b) {
		if info := must(os.Stat(path))(b); info.Size() > size {
			largest, size = path, info.Size()
		}
	}
	return largest
}

// A tally keeps the worst of the first requests of one kind.
type tally struct {
	slowest time.Duration
	path    string
}

var link = regexp.MustCompile(`href="(/[^"#]*)"`)

// firstRequests asks once for each API route of the largest releases, and for
// each page that their own pages link to.
func (h *corpusHub) firstRequests(b *testing.B) {
	var (
		api, feeds, catalogs, pages, comparisons tally
		largestPage                              int64
		seen                                     = map[string]bool{}
	)
	visit := func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		took, size, err := get(http.DefaultClient, h.URL+path, true)
		if err != nil && !strings.Contains(path, "/manifests/") { // not every bundle can do without OLM
			b.Error(err)
		}
		kind := &api
		if !strings.HasPrefix(path, model.APIPrefix) {
			kind, largestPage = &pages, max(largestPage, size)
		}
		switch {
		case strings.Contains(path, "/compare"):
			kind = &comparisons
		case strings.HasSuffix(path, ".atom"):
			kind = &feeds
		case strings.HasSuffix(path, "/catalog.json"):
			kind = &catalogs
		}
		if took > kind.slowest {
			*kind = tally{took, path}
		}
		if took > 60*time.Millisecond {
			b.Logf("%s: %s", path, took)
		}
	}
	visitLinks := func(page, prefix string) {
		visit(page)
		for _, match := range link.FindAllSubmatch(h.Get(page).Body, -1) {
			if path := html.UnescapeString(string(match[1])); strings.HasPrefix(path, prefix) {
				visit(path)
			}
		}
	}

	for _, path := range []string{"/", "/?q=operator", "/sources", "/sources/" + h.source.Name, "/reference", "/sitemap.xml"} {
		visit(path)
	}
	for _, path := range []string{"/operators?limit=500", "/packages?limit=500", "/sources/" + h.source.Name, "/events", "/feeds/all.atom"} {
		visit(model.APIPrefix + path)
	}
	var heavy []string // last, since these store what other requests could use
	for _, r := range h.largest(b) {
		visit(r.Ref.PackagePath())
		visit(r.Ref.ReleasePath(r.Version))
		visit(r.Ref.ReleasePath(r.Version) + "/install")
		visit(model.APIPrefix + "/lookup?name=" + r.Ref.Name)
		if r.Ref.Method == model.MethodOLM {
			visit(r.Ref.ReleasePath(r.Version) + "/upgrade-path")
			visit(r.Ref.ManifestsPath(r.Version, "operators"))
			heavy = append(heavy, r.Ref.PackagePath()+"/catalog.json")
		}
		p := binary.JSON[model.Package](h.Server, "/packages/"+r.Ref.String())
		visit(model.APIPrefix + "/operators/" + p.Operator)
		visit(r.Ref.PackagePath() + "/badge.svg")
		visit(r.Ref.PackagePath() + "/renovate.json")
		for _, crd := range binary.JSON[model.ReleaseDetail](h.Server, strings.TrimPrefix(r.Ref.ReleasePath(r.Version), model.APIPrefix)).CRDs {
			visit(model.FilePath(crd.File, "crd.yaml"))
			if i := slices.IndexFunc(crd.Versions, func(v model.CRDVersion) bool { return v.Served }); i >= 0 {
				visit(r.Ref.SchemaPath(r.Version, &crd, crd.Versions[i].Name))
			}
		}
		oldest := p.Releases[len(p.Releases)-1].Version
		visit(r.Ref.PackagePath() + "/compare/" + oldest + "/" + r.Version)

		page := "/operators/" + p.Operator + "/" + r.Ref.String()
		visit("/operators/" + p.Operator)
		visitLinks(page+"/"+r.Version, page+"/"+r.Version+"/")
		visitLinks(page+"/"+r.Version+"/crds", page+"/"+r.Version+"/")
		visit(page + "/compare/" + p.Releases[1].Version + "/" + p.Releases[0].Version)
		visit(page + "/versions")
		heavy = append(heavy, model.APIPrefix+"/feeds/operators/"+p.Operator+".atom")
	}
	for _, path := range heavy {
		visit(path)
	}
	b.Logf("%d requests; the slowest: %s, %s and %s", len(seen), api.path, pages.path, comparisons.path)
	report(figure{"First request for the largest cases: slowest API route", "ms", milliseconds(api.slowest), 100, 0})
	report(figure{"  slowest feed, which judges its entries", "ms", milliseconds(feeds.slowest), 100, 0})
	report(figure{"  slowest OLM catalog, which makes its bundles' images", "ms", milliseconds(catalogs.slowest), 100, 0})
	report(figure{"  slowest page", "ms", milliseconds(pages.slowest), 100, 0})
	report(figure{"  slowest comparison", "ms", milliseconds(comparisons.slowest), 500, 0})
	report(figure{"  largest page, compressed", "KB", float64(largestPage) / 1000, 200, 0})
}
