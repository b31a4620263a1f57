package chart

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// addFootprint renders the chart. Its error is never the chart's fault.
func (r *reader) addFootprint(ctx context.Context, release *model.Release, annotations helm.Annotations) error {
	var b footprint.Builder
	manifests, err := r.env.Charts.Render(ctx, r.archive)
	if err != nil {
		failure, chartAtFault := errors.AsType[model.Problem](err)
		if !chartAtFault {
			return model.Problemf(model.CodeInternal, r.place, "the hub could not render the chart: %v", err).AsTransient()
		}
		failure.Message = "the chart cannot be rendered with its default values: " + failure.Message
		r.warn(failure.WithFix("see that helm template works with no values given"))
		b.MarkUnknown(failure.Message)
		// A subchart's CRDs are left out: whether it is enabled is not known.
		manifests, err = helm.Unpack(r.archive, r.env.Limits, func(name string) bool { return strings.HasPrefix(name, "crds/") && helm.InCRDsDir(name) })
		if err != nil {
			return r.locate(model.AsProblem(err, model.CodeInvalidChart, ""))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(manifests)) {
		if r.addManifest(&b, name, manifests[name]) && helm.InCRDsDir(name) {
			release.Helm.HasCRDsDir = true
		}
	}
	for _, listed := range annotations.Images {
		b.AddImage(listed.Image)
	}
	var warnings []model.Problem
	release.Footprint, warnings = b.Finish()
	r.warn(warnings...)
	describeCRDs(&release.Footprint, annotations.CRDs)
	// That one stands for whichever the user chooses.
	release.Namespaces = slices.DeleteFunc(release.Namespaces, func(n model.Namespace) bool { return n.Name == helm.ReleaseName(release.Name) })
	return nil
}

var templateLine = regexp.MustCompile(`(?m)^[ \t]*\{\{.*\}\}[ \t\r]*$`)

// addManifest takes in one file, and reports whether it holds a CRD.
func (r *reader) addManifest(b *footprint.Builder, name string, data []byte) bool {
	objects, problems := manifest.Skim(name, data)
	for _, p := range problems {
		if helm.InCRDsDir(name) {
			b.MarkUnknown(p.Error(), model.AreaCRDs)
		} else {
			b.MarkUnknown(p.Error())
		}
	}
	if len(problems) > 0 && helm.InCRDsDir(name) && bytes.Contains(data, []byte("{{")) {
		problems[0].Fix = "move the file to templates/: Helm does not render the crds folder"
		data = templateLine.ReplaceAll(data, nil)
		objects, _ = manifest.Skim(name, data) // whatever is still wrong was reported above
	}
	r.warn(problems...)

	objects = slices.DeleteFunc(objects, isTestHook)
	holdsCRD := slices.ContainsFunc(objects, func(o manifest.Object) bool { return o.Kind == manifest.KindCRD })
	if holdsCRD {
		file := r.store(data)
		for i := range objects {
			objects[i].File = file
		}
	}
	b.AddObjects(objects)
	return holdsCRD
}

// isTestHook reports whether only helm test would create o.
func isTestHook(o manifest.Object) bool {
	for hook := range strings.SplitSeq(yamldoc.Text(o.Node, "metadata", "annotations", "helm.sh/hook"), ",") {
		if !strings.HasPrefix(strings.TrimSpace(hook), "test") {
			return false
		}
	}
	return true
}

// describeCRDs adds the publisher's words to the CRDs that the chart ships. The
// annotation is written by hand and often stale, so it adds no CRD; but a chart
// that describes some and ships none does not have "none".
func describeCRDs(f *model.Footprint, described []helm.DescribedCRD) {
	if len(described) > 0 && len(f.CRDs) == 0 {
		f.MarkUnknown("the chart describes CRDs, but ships none with its default values", model.AreaCRDs)
	}
	for _, d := range described {
		i := slices.IndexFunc(f.CRDs, func(c model.CRD) bool { return c.Name == d.Name })
		if i < 0 {
			i = slices.IndexFunc(f.CRDs, func(c model.CRD) bool { return c.Kind == d.Kind })
		}
		if i >= 0 {
			footprint.Declare(f, model.CRD{Name: f.CRDs[i].Name, DisplayName: d.DisplayName, Description: d.Description})
		}
	}
}
