package install

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// clusterServiceVersion holds the parts that make objects. They are decoded
// into OLM's own types, which drops the unknown fields that OLM drops and that
// a server-side apply would refuse.
type clusterServiceVersion struct {
	Metadata struct{ Annotations map[string]string }
	Spec     struct {
		Install struct {
			Spec v1alpha1.StrategyDetailsDeployment
		}
		WebhookDefinitions []v1alpha1.WebhookDescription
	}
}

// read fills in the CSV and the verbatim CRDs, and returns the other objects.
func (r *renderer) read(ctx context.Context, release *model.Release, open func(context.Context, model.Digest) ([]byte, error)) ([]manifest.Object, error) {
	var shipped, csvs []manifest.Object
	for _, file := range release.OLM.Files {
		if strings.HasPrefix(file.Path, "metadata/") {
			continue
		}
		data, err := open(ctx, file.Digest)
		if err != nil {
			return nil, fmt.Errorf("open %s: %w", file.Path, err)
		}
		if document := untouchedCRD(release, file, data); document != nil {
			r.verbatim = append(r.verbatim, []byte("---\n"), document, []byte("\n"))
			continue
		}
		objects, problems := r.parse(file.Path, data)
		if len(problems) > 0 {
			return nil, cannotRender(problems[0].Error())
		}
		for _, o := range objects {
			if o.Kind == kindCSV {
				csvs = append(csvs, o)
			} else if isRendered(release, model.API{APIVersion: o.APIVersion, Kind: o.Kind}) && !isSecondCopy(release, file, o) {
				shipped = append(shipped, o)
			}
		}
	}
	if len(csvs) == 0 {
		return nil, cannotRender("it has no " + kindCSV)
	}
	csv := csvs[max(0, slices.IndexFunc(csvs, func(o manifest.Object) bool { return o.Name == release.Bundle }))]
	csv.Decode(&r.csv.Metadata, "metadata") // an annotation that is not text costs only itself
	if problems := csv.Decode(&r.csv.Spec, "spec"); len(problems) > 0 {
		return nil, cannotRender(problems[0].Error())
	}
	return shipped, nil
}

// untouchedCRD returns a file's one document if that is a CRD which needs no
// change. Schemas are most of a bundle, and copying them is many times faster
// than parsing them and writing them again.
func untouchedCRD(release *model.Release, file model.File, data []byte) []byte {
	i := slices.IndexFunc(release.CRDs, func(crd model.CRD) bool { return crd.File == file.Digest })
	if i < 0 || slices.ContainsFunc(release.Webhooks, func(w model.Webhook) bool { return w.Name == release.CRDs[i].Name }) {
		return nil
	}
	document := bytes.TrimSuffix(bytes.TrimPrefix(bytes.TrimLeft(data, "\n"), []byte("---\n")), []byte("\n"))
	if !utf8.Valid(document) || bytes.HasPrefix(document, []byte("\uFEFF")) || bytes.Contains(document, []byte("\n---")) {
		return nil
	}
	objects, problems := manifest.Skim(file.Path, document)
	if len(problems) > 0 || len(objects) != 1 {
		return nil
	}
	for key := range yamldoc.Fields(yamldoc.Get(objects[0].Node, "metadata")) {
		if !slices.Contains([]string{"name", "labels", "annotations", "creationTimestamp"}, key.Value) {
			return nil
		}
	}
	return document
}

// isSecondCopy is true of a CRD that the release takes from another file.
func isSecondCopy(release *model.Release, file model.File, o manifest.Object) bool {
	return o.Kind == manifest.KindCRD && slices.ContainsFunc(release.CRDs, func(crd model.CRD) bool { return crd.Name == o.Name && crd.File != file.Digest })
}

// isRendered is false for what a bundle holds for OLM and its console, and for
// examples of the operator's own kinds.
func isRendered(release *model.Release, api model.API) bool {
	return api.Kind != kindCSV && api.Group() != "console.openshift.io" && !isOwnKind(release, api)
}
