package export

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/export/folder"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/site"
)

// A packageWriter writes the files of one package. Those of its pages that list
// the versions change with each release; the costly ones are jobs of their own.
type packageWriter struct {
	*exporter
	*site.StaticPackage
	files *fileCache
	csvs  *olm.Parser
}

func (e *exporter) writePackage(ctx context.Context, j *folder.Job, p *model.PackageSummary) error {
	operator, err := e.view.Operator(p.Operator)
	if err != nil {
		return err
	}
	pages, err := e.pages.Package(ctx, operator, p.Ref)
	if err != nil {
		return err
	}
	w := packageWriter{e, pages, &fileCache{read: e.catalog.File, files: map[model.Digest][]byte{}}, new(olm.Parser)}
	return e.step(j, []any{"package", e.view.Revision(p.Ref), pages.Context()}, func(j *folder.Job) error { return w.write(ctx, j) })
}

func (w packageWriter) write(ctx context.Context, j *folder.Job) error {
	verdicts := map[string]compare.Verdict{}
	var older *model.ReleaseDetail
	for _, summary := range slices.Backward(w.Package.Releases) {
		release, err := w.catalog.Release(ctx, w.Package.Ref, summary.Version)
		if err != nil {
			return err
		}
		if err := errors.Join(w.WriteRelease(ctx, j.Put, release), w.writeReplies(j, release), w.writeContent(ctx, j, release)); err != nil {
			return err
		}
		if older != nil {
			if verdicts[release.Version], err = w.writeComparison(ctx, j, older, release); err != nil {
				return err
			}
		}
		older = release
		w.files.keepOnly(release.StoredFiles())
	}
	return errors.Join(w.WriteVersions(ctx, j.Put, verdicts), putJSON(j, w.Package.Ref.PackagePath(), w.Package))
}

func (w packageWriter) writeReplies(j *folder.Job, release *model.ReleaseDetail) error {
	at := release.Ref.ReleasePath(release.Version)
	err := errors.Join(putJSON(j, at, release), putJSON(j, at+"/install", map[string]any{"options": w.InstallOptions(release)}))
	if err == nil && release.OLM != nil && w.Package.DefaultChannel != "" {
		route, err := compare.RouteIn(w.Package, "", release.Version)
		if err != nil {
			return err
		}
		return putJSON(j, at+"/upgrade-path", route)
	}
	return err
}

// writeContent writes what depends on the release alone.
func (w packageWriter) writeContent(ctx context.Context, j *folder.Job, release *model.ReleaseDetail) error {
	return w.step(j, []any{"content", w.Heading(), release}, func(j *folder.Job) error {
		errs := []error{w.writeManifests(ctx, j, release)}
		for _, file := range linkedFiles(&release.Release) {
			errs = append(errs, w.withFile(ctx, j, file.Digest, []any{"file", file.Path}, func(j *folder.Job, data []byte) error {
				return put(j, file.Path, data)
			}))
		}
		for _, crd := range release.CRDs {
			inputs := []any{"crd", w.Heading(), crd.Name, site.CRDFile(&release.Release, &crd)}
			errs = append(errs, w.withFile(ctx, j, crd.File, inputs, func(j *folder.Job, data []byte) error {
				return w.WriteCRD(j.Put, release, &crd, data)
			}))
		}
		return errors.Join(errs...)
	})
}

// withFile is a step that needs a stored file. It does nothing without a digest.
func (w packageWriter) withFile(ctx context.Context, j *folder.Job, digest model.Digest, inputs []any, work func(*folder.Job, []byte) error) error {
	if digest == "" {
		return nil
	}
	return w.step(j, inputs, func(j *folder.Job) error {
		data, err := w.files.open(ctx, digest)
		if err != nil {
			return err
		}
		return work(j, data)
	})
}

// linkedFiles returns the stored files that pages and install steps lead to, by their paths in the API.
func linkedFiles(release *model.Release) []model.File {
	named := func(digest model.Digest, name string) model.File {
		return model.File{Digest: digest, Path: model.FilePath(digest, name)}
	}
	files := []model.File{named(release.Readme, "README.md"), named(release.Examples, "examples.json")}
	for i := range release.CRDs {
		files = append(files, site.CRDFile(release, &release.CRDs[i]))
	}
	if chart := release.Helm; chart != nil {
		files = append(files, site.ValuesFile(chart), site.SchemaFile(chart))
		if chart.Repository == "" {
			files = append(files, named(chart.Archive, chart.Chart+"-"+cmp.Or(chart.Version, release.Version)+".tgz"))
		}
	}
	if release.Manifest != nil {
		for _, file := range release.Manifest.Files {
			files = append(files, named(file.Digest, path.Base(file.Path)))
		}
	}
	return files
}

// writeManifests renders a bundle for the namespace that its install steps use.
func (w packageWriter) writeManifests(ctx context.Context, j *folder.Job, release *model.ReleaseDetail) error {
	if release.Withdrawn || install.RenderObstacle(&release.Release) != "" {
		return nil
	}
	namespace := install.DefaultNamespace(release.Ref, &release.Release)
	manifests, err := install.RenderBundleWith(ctx, &release.Release, namespace, w.files.open, w.csvs.Before(w.Schemas.Parse))
	if errors.Is(err, model.ErrConflict) { // a live hub has no manifests for it either
		return nil
	} else if err != nil {
		return err
	}
	return put(j, release.Ref.ManifestsPath(release.Version, namespace), manifests)
}

func (w packageWriter) writeComparison(ctx context.Context, j *folder.Job, from, to *model.ReleaseDetail) (compare.Verdict, error) {
	verdict, err := w.once(j, []any{"comparison", w.Heading(), from, to}, func(j *folder.Job) (string, error) {
		report, err := compare.ReleasesWith(ctx, &from.Release, &to.Release, w.files.open, w.Schemas.Parse)
		if err != nil {
			return "", err
		}
		return string(report.Verdict), errors.Join(
			w.WriteComparison(j.Put, from.Version, to, report),
			putJSON(j, site.ComparisonPath(to.Ref, from.Version, to.Version), report),
		)
	})
	return compare.Verdict(verdict), err
}
