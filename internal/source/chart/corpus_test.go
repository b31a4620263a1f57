//go:build corpus

package chart_test

import (
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/tree"
	"example.com/hubd/internal/testenv"
)

func TestCorpusCharts(t *testing.T) {
	env := charttest.Env(t, model.Source{})
	files, err := tree.FromDir(testenv.Corpus(t, "helm-charts"), env.Limits.File)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range testenv.Truth(t, "helm.tsv") {
		t.Run(row["path"], func(t *testing.T) {
			got, err := chart.FolderItem(env, files, row["path"]).Read(t.Context())
			if (err == nil) != model.ValidVersion(row["version"]) {
				t.Fatalf("version %s gives %v", row["version"], err)
			} else if err != nil {
				return
			}
			r := got.Release
			if r.Name != row["chart"] || r.Version != row["version"] || r.AppVersion != row["app_version"] {
				t.Errorf("got %s %s %s, want %v", r.Name, r.Version, r.AppVersion, row)
			}
			if len(got.Problems) > 0 {
				t.Log(got.Problems)
			}
			if row["crds"] == "render-failed" {
				return // by a missing dependency, or by the values schema, which the hub does not apply
			}
			if why := r.WhyUnknown(model.AreaWorkloads); crdNames(r) != row["crds"] || why != "" {
				t.Errorf("got the CRDs %s (%s), want %s", crdNames(r), why, row["crds"])
			}
		})
	}
}
