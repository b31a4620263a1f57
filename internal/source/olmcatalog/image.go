package olmcatalog

import (
	"bytes"
	"context"
	"io"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/spool"
	"example.com/hubd/internal/source/tree"
)

const (
	configsLabel  = "operators.operatorframework.io.index.configs.v1"
	databaseLabel = "operators.operatorframework.io.index.database.v1"
	// A catalog image also holds opm, a base image and a cache of the catalog.
	// These are its limits, as multiples of that for the catalog itself.
	packedFactor, unpackedFactor = 4, 16
)

func (r *reader) listImage(ctx context.Context, address, cursor string) (*source.Listing, error) {
	ref, err := fetch.ParseReference(address)
	if err != nil {
		return nil, err
	}
	registry, err := r.registry()
	if err != nil {
		return nil, err
	}
	if cursor != "" {
		if now, err := registry.Resolve(ctx, ref); err != nil {
			return nil, err
		} else if now.DigestStr() == cursor {
			return &source.Listing{Unchanged: true, Cursor: cursor}, nil
		}
	}
	image, err := registry.Artifact(ctx, ref)
	if err != nil {
		return nil, err
	}
	r.image = strings.TrimPrefix(strings.TrimRight(address, "/"), fetch.OCIScheme)
	dir, err := r.configsDir(ctx, registry, image)
	if err != nil {
		return nil, err
	}
	if err := r.addImage(ctx, registry, image, dir); err != nil {
		return nil, err
	}
	return r.wholeListing(image.Ref.DigestStr(), fetch.OCIScheme+r.image)
}

// configsDir returns the catalog's folder in the image: empty, or ending in a slash.
func (r *reader) configsDir(ctx context.Context, registry *fetch.Registry, image *fetch.Artifact) (string, error) {
	place := fetch.OCIScheme + r.image
	data, err := registry.Blob(ctx, image, image.Config, r.env.Limits.File)
	if err != nil {
		return "", err
	}
	config, err := v1.ParseConfigFile(bytes.NewReader(data))
	if err != nil {
		return "", model.Problemf(model.CodeInvalidCatalog, place, "the image's configuration cannot be read: %v", err)
	}
	switch labels := config.Config.Labels; {
	case labels[configsLabel] != "":
		return strings.TrimLeft(path.Clean("/"+labels[configsLabel])+"/", "/"), nil
	case labels[databaseLabel] != "":
		return "", model.Problemf(model.CodeSQLiteCatalog, place, "it is an SQLite catalog, and only file-based catalogs are read").
			WithFix("convert it with `opm migrate %s catalog/`, then publish that folder, or an image built with `opm generate dockerfile catalog/`", r.image)
	}
	return "", model.Problemf(model.CodeInvalidCatalog, place, "it is no catalog image: it lacks the label %s", configsLabel).
		WithFix("build it with the file that opm generate dockerfile writes")
}

// addImage spools the files below dir first, since a layer may hold an
// .indexignore after the files that it rules out.
func (r *reader) addImage(ctx context.Context, registry *fetch.Registry, image *fetch.Artifact, dir string) error {
	file, err := spool.New(r.env.CacheDir)
	if err != nil {
		return err
	}
	defer file.Close()
	var files []tree.File
	sections, end, limit := map[string]io.Reader{}, int64(0), r.env.Limits.Index
	err = registry.Walk(ctx, image, packedFactor*limit, unpackedFactor*limit, func(name string, size int64, content io.Reader) error {
		name, inside := strings.CutPrefix(name, dir)
		if !inside {
			return nil
		}
		if size > limit-end {
			return fetch.TooLarge("", limit)
		}
		files, sections[name] = append(files, tree.File{Path: name}), file.Section(end, size)
		end += size
		_, err := io.Copy(file, content)
		return err
	})
	if err != nil {
		return err
	}
	r.addFiles(tree.New(files, nil).Files, func(f tree.File) (io.ReadCloser, error) { return io.NopCloser(sections[f.Path]), nil })
	return nil
}

// bundleFiles returns the manifests and metadata in a bundle image.
func (r *reader) bundleFiles(ctx context.Context, registry *fetch.Registry, image *fetch.Artifact) (map[string][]byte, error) {
	files, limits := map[string][]byte{}, r.env.Limits
	err := registry.Walk(ctx, image, limits.Archive, limits.Unpacked, func(name string, size int64, content io.Reader) (err error) {
		switch dir := path.Dir(name); {
		case dir != "manifests" && dir != "metadata":
		case size > limits.File:
			err = fetch.TooLarge("", limits.File)
		default:
			files[name], err = io.ReadAll(content)
		}
		return err
	})
	return files, err
}
