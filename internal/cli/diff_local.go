package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/bundle"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/tree"
)

// readLocal reads the release at a path as the hub would, with no network.
func readLocal(ctx context.Context, path string, files model.FileSink) (*model.Release, error) {
	limits := model.DefaultLimits()
	client, err := fetch.NewClient(fetch.Policy{Offline: true, Limits: limits}, model.Source{})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	renderer := helm.NewRenderer(limits)
	defer renderer.Close()

	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	read := readLocalFile
	if info.IsDir() {
		read = readLocalFolder
	}
	result, err := read(ctx, &source.Env{Limits: limits, Client: client, Files: files, Charts: renderer}, path)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if result.Release == nil {
		return nil, model.Errorf(model.ErrInvalid, "%s is a library chart, which installs nothing", path)
	}
	return result.Release, nil
}

// readLocalFile also takes a pipe, such as the output of git show.
func readLocalFile(ctx context.Context, env *source.Env, path string) (source.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return source.Result{}, err
	}
	defer file.Close()
	name := filepath.Base(path)
	data, err := io.ReadAll(io.LimitReader(file, env.Limits.Archive+1))
	switch {
	case err != nil:
		return source.Result{}, err
	case int64(len(data)) > env.Limits.Archive:
		return source.Result{}, fetch.TooLarge(name, env.Limits.Archive)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")): // gzip
		packed, err := chart.Read(ctx, env, name, data)
		return packed.Result, err
	}
	t := tree.FromMemory(map[string][]byte{name: data})
	return readObjects(env, t, t.Files)
}

func readLocalFolder(ctx context.Context, env *source.Env, path string) (source.Result, error) {
	t, err := tree.FromDir(path, env.Limits.File)
	if err != nil {
		return source.Result{}, err
	}
	if len(t.Gaps) > 0 {
		return source.Result{}, t.Gaps[0]
	}
	if _, isChart := t.Find(helm.ChartFile); isChart {
		return chart.FolderItem(env, t, ".").Read(ctx)
	}
	if len(t.Under("manifests")) > 0 && len(t.Under("metadata")) > 0 {
		return bundle.NewReader(env).Read(t, ".")
	}
	return readObjects(env, t, slices.DeleteFunc(slices.Clone(t.Files), func(f tree.File) bool { return !tree.IsDocument(f.Path) }))
}

// readObjects reads plain manifests, or a CSV with the objects beside it.
func readObjects(env *source.Env, t *tree.Tree, files []tree.File) (source.Result, error) {
	var (
		b        footprint.Builder
		csvs     []manifest.Object
		problems []model.Problem
		found    int
	)
	for _, file := range files {
		data, err := t.Read(file)
		if err != nil {
			return source.Result{}, err
		}
		objects, broken := manifest.Skim(file.Path, data)
		problems, found = append(problems, broken...), found+len(objects)
		digest := env.Files.Put(data)
		for _, o := range objects {
			if o.File = digest; o.Kind == olm.KindCSV {
				csvs = append(csvs, o)
			} else {
				b.AddObjects([]manifest.Object{o})
			}
		}
	}
	for _, p := range problems {
		b.MarkUnknown(p.Error())
	}
	switch {
	case found == 0 && len(problems) > 0:
		return source.Result{}, problems[0]
	case found == 0:
		return source.Result{}, model.Errorf(model.ErrInvalid, "it holds no Kubernetes objects; give a bundle, a chart, or manifests or CRDs")
	case len(csvs) > 1:
		return source.Result{}, model.Errorf(model.ErrInvalid, "it holds several bundles, such as %s and %s; give one", csvs[0].Path, csvs[1].Path)
	case len(csvs) == 1:
		return bundle.FromCSV(env, csvs[0], &b), nil
	}
	release := &model.Release{Method: model.MethodManifest}
	release.Footprint, _ = b.Finish() // each warning is also a reason in the footprint
	return source.Result{Release: release}, nil
}
