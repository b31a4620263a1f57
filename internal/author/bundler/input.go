package bundler

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/plain"
	"example.com/hubd/internal/source/tree"
)

// input is what the named files hold.
type input struct {
	objects []*object
	byName  map[[3]string]*object
	// chart describes the chart among them, if there is one, and icon is its icon.
	chart *model.Release
	icon  []byte
	// standIns holds the Secrets whose content the chart may mean to be random.
	standIns []*object
	// used holds the exclusions that have matched.
	used map[string]bool
}

func (g *generator) readInput(ctx context.Context, w *workspace.Workspace) error {
	if g.failed() {
		return nil
	}
	g.input.byName, g.input.used = map[[3]string]*object{}, map[string]bool{}
	for _, pattern := range g.options.From {
		if strings.Contains(pattern, versionPlaceholder) && g.options.Version == "" {
			return model.Problemf(model.CodeInvalidVersion, pattern, "the input's path holds the version").WithFix("give it with --version")
		}
		pattern = strings.ReplaceAll(pattern, versionPlaceholder, strings.TrimPrefix(g.options.Version, "v"))
		names, _ := filepath.Glob(pattern) // what is no glob is a name
		if len(names) == 0 {
			names = []string{pattern}
		}
		for _, name := range names {
			if err := g.readPath(ctx, w, name); err != nil {
				return err
			}
		}
	}
	for _, pattern := range g.options.Exclude {
		if !g.input.used[pattern] {
			g.report(model.Warningf(model.CodeInvalidField, "", "the exclusion %q matches no file or object", pattern))
		}
	}
	if len(g.options.Values) > 0 && g.input.chart == nil {
		g.report(model.Warningf(model.CodeInvalidField, g.options.Values[0], "the values are not used, since no input is a chart"))
	}
	return nil
}

func (g *generator) readPath(ctx context.Context, w *workspace.Workspace, name string) error {
	if name == stdinName {
		data, err := workspace.ReadAll("stdin", g.options.Stdin)
		g.addFile("stdin", data)
		return err
	}
	switch info, err := os.Stat(name); {
	case err != nil:
		return workspace.FileProblem(name, err)
	case exists(name, helm.ChartFile):
		return g.readChartFolder(ctx, name)
	case info.IsDir():
		return g.readManifests(name)
	case strings.HasSuffix(name, ".tgz"):
		return g.readChartArchive(ctx, w, name)
	}
	return g.readFile(name)
}

func exists(elements ...string) bool {
	_, err := os.Lstat(filepath.Join(elements...))
	return err == nil
}

// readManifests reads the documents at any depth below dir, but not those of bundles and charts.
func (g *generator) readManifests(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(within string, entry fs.DirEntry, err error) error {
		switch name := filepath.Join(dir, within); {
		case err != nil:
			return workspace.FileProblem(name, err)
		case !entry.IsDir() && tree.IsDocument(name):
			return g.readFile(name)
		case entry.IsDir() && within != "." && (entry.Name()[0] == '.' || exists(name, annotationsFile) || exists(name, helm.ChartFile)):
			return fs.SkipDir
		}
		return nil
	})
}

func (g *generator) readFile(name string) error {
	if g.excludesFile(name) {
		return nil
	}
	data, err := workspace.ReadFile(name)
	before := len(g.input.objects)
	g.addFile(name, data)
	if exists(filepath.Dir(name), "kustomization.yaml") && slices.ContainsFunc(g.input.objects[before:], func(o *object) bool { return o.Kind == kindDeployment }) {
		g.report(model.Warningf(model.CodeInvalidManifest, name, "the kustomization beside it is not applied").WithFix("run: kustomize build FOLDER | hubd bundle -"))
	}
	return err
}

func (g *generator) addFile(name string, data []byte) {
	objects, problems := manifest.Parse(name, data)
	g.Problems = append(g.Problems, problems...)
	for _, o := range objects {
		g.addObject(newObject(o))
	}
}

func (g *generator) addObject(o *object) {
	if group := o.Group(); group == "hubd" || group == "kustomize.config.k8s.io" || g.excludesObject(o) {
		return
	}
	key := [3]string{o.Group(), o.Namespace, o.id()}
	switch first := g.input.byName[key]; {
	case first == nil:
		g.input.byName[key], g.input.objects = o, append(g.input.objects, o)
	case !reflect.DeepEqual(first.body, o.body):
		// Samples often share a name, and only one of them is needed.
		p := o.problemf("differs from the one in %s", first.Path).WithFix("name fewer files, or leave one out with --exclude")
		p.Warning = isCustom(o)
		g.report(p)
	}
}

func isCustom(o *object) bool {
	return strings.Contains(o.Group(), ".") && !strings.HasSuffix(o.Group(), ".k8s.io")
}

// excludesFile matches the globs against each run of the path's names.
func (g *generator) excludesFile(name string) bool {
	names := strings.Split(filepath.Clean(name), "/")
	return g.excludes(func(pattern string) bool {
		pattern = path.Clean(pattern)
		for i, n := 0, strings.Count(pattern, "/")+1; i+n <= len(names); i++ {
			if ok, _ := path.Match(pattern, strings.Join(names[i:i+n], "/")); ok {
				return true
			}
		}
		return false
	})
}

func (g *generator) excludesObject(o *object) bool {
	return g.excludes(func(pattern string) bool {
		ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(o.id()))
		return ok || strings.EqualFold(pattern, o.Kind)
	})
}

func (g *generator) excludes(matches func(pattern string) bool) (excluded bool) {
	for _, pattern := range g.options.Exclude {
		if matches(pattern) {
			g.input.used[pattern], excluded = true, true
		}
	}
	return excluded
}

// guess returns the name and version that the hub would list the input under.
func (in *input) guess(w *workspace.Workspace, deployments []*object) (name, version string) {
	var files []plain.File
	for _, d := range deployments {
		files = append(files, plain.File{Data: encode(d.body)})
	}
	if result, err := plain.Read(w.Env, files); err == nil {
		name, version = result.Release.Name, result.Release.Version
	}
	switch c := in.chart; {
	case c == nil:
		return name, version
	case model.ValidVersion(c.AppVersion):
		return c.Name, c.AppVersion
	}
	return in.chart.Name, cmp.Or(version, in.chart.Version)
}
