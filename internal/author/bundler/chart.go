package bundler

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/tree"
)

func (g *generator) readChartFolder(ctx context.Context, dir string) error {
	w, err := workspace.OpenInCheckout(ctx, dir) // its dependencies may lie beside it
	if err != nil {
		return err
	}
	defer w.Close()
	// What helm dependency build fetches is most often ignored by git.
	t, err := tree.FromDir(w.Root, w.Env.Limits.File)
	if err != nil {
		return err
	}
	return g.readChart(ctx, w, dir, chart.FolderItem(w.Env, t, w.Env.Source.Path).Read)
}

func (g *generator) readChartArchive(ctx context.Context, w *workspace.Workspace, name string) error {
	return g.readChart(ctx, w, name, func(ctx context.Context) (source.Result, error) {
		data, err := workspace.ReadFile(name)
		if err != nil {
			return source.Result{}, err
		}
		packed, err := chart.Read(ctx, w.Env, filepath.Base(name), data)
		return packed.Result, err
	})
}

// readChart lets the hub's reader describe a chart, and takes what that renders.
func (g *generator) readChart(ctx context.Context, w *workspace.Workspace, name string, read func(context.Context) (source.Result, error)) error {
	if g.input.chart != nil {
		return model.Problemf(model.CodeInvalidChart, name, "only one input may be a chart")
	}
	rendering := &rendering{ChartRenderer: w.Env.Charts, limits: w.Env.Limits, values: g.options.Values}
	w.Env.Charts = rendering
	result, err := read(ctx)
	switch {
	case rendering.err != nil:
		return model.AsProblem(rendering.err, model.CodeRenderFailed, name)
	case err != nil:
		p := model.AsProblem(err, model.CodeInvalidChart, "")
		p.Path = w.Shown(p.Path)
		return p
	case result.Release == nil:
		return model.Problemf(model.CodeInvalidChart, name, "it is a library chart, which installs nothing")
	}
	g.input.chart = result.Release
	g.input.icon, _ = w.Files.Open(ctx, result.Release.Icon) // most charts give only an address
	for _, file := range slices.Sorted(maps.Keys(rendering.manifests)) {
		g.addRendered(path.Join(name, file), rendering.manifests[file], rendering.usesChance)
	}
	if examples, err := w.Files.Open(ctx, result.Release.Examples); err == nil {
		g.addRendered(path.Join(name, helm.ChartFile), slices.Concat([]byte(`{"kind": "List", "items": `), examples, []byte("}")), false)
	}
	return nil
}

func (g *generator) addRendered(name string, data []byte, usesChance bool) {
	if g.excludesFile(name) {
		return
	}
	objects, problems := manifest.Parse(name, data)
	g.Problems = append(g.Problems, problems...)
	for _, parsed := range objects {
		o := newObject(parsed)
		o.Line = 0 // a line of the output is none of the template
		switch hooks := textAt(o.body, "metadata", "annotations", "helm.sh/hook"); {
		case strings.HasPrefix(hooks, "test") || g.excludesObject(o):
		case hooks != "" && (o.Kind == "Job" || o.Kind == "Pod"):
			g.report(o.warningf("is left out: OLM runs no Helm hooks"))
		case hooks != "" && servesHook(o, hooks):
		case usesChance && o.Kind == kindSecret && len(fieldsAt(o.body, "data"))+len(fieldsAt(o.body, "stringData")) > 0:
			g.input.standIns = append(g.input.standIns, o)
		default:
			g.addObject(o)
		}
	}
}

// servesHook is true of a hook's object that Helm does not leave in place.
func servesHook(o *object, hooks string) bool {
	removed := strings.Contains(textAt(o.body, "metadata", "annotations", "helm.sh/hook-delete-policy"), "hook-succeeded")
	return o.Kind != manifest.KindCRD && (removed || !strings.Contains(hooks, "install"))
}

// A rendering renders a chart with the user's values, and keeps the outcome.
type rendering struct {
	source.ChartRenderer
	limits model.Limits
	values []string

	manifests  map[string][]byte
	usesChance bool
	err        error
}

func (r *rendering) Render(ctx context.Context, archive []byte) (map[string][]byte, error) {
	r.manifests, r.err = r.render(ctx, archive)
	return r.manifests, r.err
}

func (r *rendering) render(ctx context.Context, archive []byte) (map[string][]byte, error) {
	files, err := helm.Unpack(archive, r.limits, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, name := range r.values {
		values, err := workspace.ReadFile(name)
		if err == nil {
			err = helm.Override(files, values)
		}
		if err != nil {
			return nil, model.AsProblem(err, model.CodeInvalidYAML, name)
		}
	}
	if archive, err = helm.Pack("chart", files); err != nil {
		return nil, err
	}
	manifests, err := r.ChartRenderer.Render(ctx, archive)
	r.usesChance = err == nil && helm.UsesChance(files, r.limits)
	return manifests, err
}
