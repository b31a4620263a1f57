package lint

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/kinds"
	"example.com/hubd/internal/source/plain"
)

// readFile reads a channel file, a catalog, a packed chart or a manifest.
func (l *linter) readFile(ctx context.Context, name string) error {
	l.Env.Source.URL = filepath.Join(l.Root, name)
	listing := &source.Listing{Items: []source.Item{{Key: name, Read: func(ctx context.Context) (source.Result, error) { return l.readArtifact(ctx, name) }}}}
	var err error
	if l.Env.Source.Kind, err = kinds.Detect(ctx, l.Env); err == nil {
		if listing, err = kinds.List(ctx, l.Env, ""); err != nil {
			listing = source.Unlisted(model.AsProblem(err, model.CodeInvalidSource, name))
		}
	}
	if _, err := l.list(ctx, listing); err != nil {
		return err
	}
	if len(l.Packages) == 1 && l.Packages[0].Latest == workspace.NextVersion {
		l.Packages, l.Unreleased = []Package{}, withoutNextVersion(l.Packages)
	}
	return nil
}

func (l *linter) readArtifact(ctx context.Context, name string) (source.Result, error) {
	data, err := workspace.ReadFile(l.Env.Source.URL)
	if err != nil {
		p := model.AsProblem(err, model.CodeUnreachable, "")
		p.Path = name
		return source.Result{}, p
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) { // gzip
		packed, err := chart.Read(ctx, l.Env, name, data)
		return packed.Result, err
	}
	if objects, problems := manifest.Skim(name, data); len(objects)+len(problems) == 0 {
		return source.Result{}, model.Problemf(model.CodeInvalidManifest, name, "the file holds no Kubernetes object").
			WithFix("name a manifest, a hubd.yaml, a catalog or a chart; of a Helm repository, lint the charts")
	}
	result, err := plain.Read(l.Env, []plain.File{{Path: name, Data: data}})
	if err != nil {
		return result, err
	}
	if len(result.Release.Workloads) == 0 {
		return source.Result{}, model.Problemf(model.CodeInvalidManifest, name, "the file runs no controller, so it installs no operator").
			WithFix("lint the folder that holds all of the install")
	}
	result.Release.Version = cmp.Or(result.Release.Version, workspace.NextVersion)
	return result, nil
}
