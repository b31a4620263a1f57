package chart

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

// maxFolders bounds the charts that one pulls in by file://, which may form a cycle.
const maxFolders = 50

// FolderItem returns the item for the chart in dir. The hub packs it, and serves
// the archive to Helm.
func FolderItem(env *source.Env, t *tree.Tree, dir string) source.Item {
	dir = path.Clean(dir)
	budget := maxFolders
	f := findFolder(t, dir, &budget)
	item := source.Item{Key: dir, Stamp: tree.Stamp(f.files()), Group: dir}
	if f.chart != nil {
		item.Group, item.Version = f.chart.Name, f.chart.Version
	}
	item.Read = func(ctx context.Context) (source.Result, error) { return f.read(ctx, env) }
	return item
}

// A folder is a chart in a tree.
type folder struct {
	tree  *tree.Tree
	dir   string
	chart *helm.Chart // nil where err is set
	err   error
	// linked holds the dependencies that lie elsewhere in the tree.
	linked []*folder
	// missing names those that only helm dependency build could fetch.
	missing []string
}

func findFolder(t *tree.Tree, dir string, budget *int) *folder {
	f := &folder{tree: t, dir: dir}
	*budget--
	if f.chart, f.err = f.parse(); f.err != nil {
		return f
	}
	for _, d := range f.chart.Dependencies {
		if f.vendors(d.Name) || slices.ContainsFunc(f.linked, func(l *folder) bool { return l.chart.Name == d.Name }) {
			continue
		}
		if relative, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal && *budget > 0 {
			if linked := findFolder(t, path.Join(dir, relative), budget); linked.err == nil {
				f.linked, f.missing = append(f.linked, linked), append(f.missing, linked.missing...)
				continue
			}
		}
		f.missing = append(f.missing, d.Name)
	}
	return f
}

func (f *folder) parse() (*helm.Chart, error) {
	files := helm.Files{}
	for _, name := range []string{helm.ChartFile, helm.RequirementsFile} {
		if file, ok := f.tree.Find(path.Join(f.dir, name)); ok {
			var err error
			if files[name], err = f.tree.Read(file); err != nil {
				return nil, err
			}
		}
	}
	chart, _, err := helm.ParseChart(files) // the warnings come again from the archive
	if err != nil {
		p := model.AsProblem(err, model.CodeInvalidChart, "")
		p.Path = path.Join(f.dir, p.Path)
		return nil, p
	}
	return chart, nil
}

// vendors reports whether the charts folder holds the named chart.
func (f *folder) vendors(name string) bool {
	charts := path.Join(f.dir, "charts")
	return slices.ContainsFunc(f.tree.Under(charts), func(file tree.File) bool {
		if version, named := strings.CutPrefix(file.Path, charts+"/"+name+"-"); named && strings.HasSuffix(version, ".tgz") {
			return model.ValidVersion(strings.TrimSuffix(version, ".tgz"))
		}
		if path.Base(file.Path) != helm.ChartFile || path.Dir(path.Dir(file.Path)) != charts {
			return false
		}
		sub, err := (&folder{tree: f.tree, dir: path.Dir(file.Path)}).parse()
		return err == nil && sub.Name == name
	})
}

// files returns all that the archive depends on.
func (f *folder) files() []tree.File {
	files := f.tree.Under(f.dir)
	for _, linked := range f.linked {
		files = slices.Concat(files, linked.files())
	}
	return files
}

func (f *folder) read(ctx context.Context, env *source.Env) (source.Result, error) {
	if f.err != nil || f.chart.IsLibrary() || !env.Source.Admits(f.chart.Name) {
		return source.Result{}, f.err
	}
	room := env.Limits.Unpacked
	files, err := f.collect(&room)
	if room < 0 {
		err = fetch.TooLarge(f.dir, env.Limits.Unpacked)
	}
	if err != nil {
		return source.Result{}, err
	}
	r := reader{env: env, place: f.dir, isFolder: true}
	if r.archive, err = helm.Pack(f.chart.Name, files); err != nil {
		return source.Result{}, model.AsProblem(err, model.CodeInvalidChart, f.dir)
	}
	chart, err := r.read(ctx)
	if err != nil {
		return source.Result{}, err
	}
	if f.tree.WebURL != "" {
		chart.Release.ReadmeBase = f.tree.WebURL + strings.TrimPrefix(f.dir+"/", "./")
	}
	if len(f.missing) == 0 {
		chart.Release.Helm.Archive = env.Files.Put(r.archive)
	} else {
		chart.Problems = append(chart.Problems, model.Warningf(model.CodeInvalidChart, f.dir, "Helm cannot install it without its dependencies: %s", strings.Join(f.missing, ", ")).
			WithFix("commit the charts folder after helm dependency build, or publish the chart in a Helm repository"))
	}
	return chart.Result, nil
}

// collect returns what helm package would take, and stops once room is used up.
func (f *folder) collect(room *int64) (helm.Files, error) {
	rules, err := f.ignoreRules()
	if err != nil {
		return nil, err
	}
	files := helm.Files{}
	for _, file := range f.tree.Under(f.dir) {
		name := strings.TrimPrefix(file.Path, f.dir+"/")
		if *room < 0 || ignored(rules, name) {
			continue
		}
		if files[name], err = f.tree.Read(file); err != nil {
			return nil, err
		}
		*room -= int64(len(files[name]))
	}
	for _, linked := range f.linked {
		sub, err := linked.collect(room)
		if err != nil {
			return nil, err
		}
		for name, data := range sub {
			files[path.Join("charts", linked.chart.Name, name)] = data
		}
	}
	return files, nil
}

func (f *folder) ignoreRules() (*ignore.Rules, error) {
	var text []byte
	file, exists := f.tree.Find(path.Join(f.dir, ignore.HelmIgnore))
	if exists {
		var err error
		if text, err = f.tree.Read(file); err != nil {
			return nil, err
		}
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, model.AsProblem(err, model.CodeInvalidChart, file.Path)
	}
	rules.AddDefaults()
	return rules, nil
}

// ignored reports whether rules leave out the file at name, or a folder above it.
func ignored(rules *ignore.Rules, name string) bool {
	for isDir := false; name != "."; name, isDir = path.Dir(name), true {
		if rules.Ignore(name, entryKind{isDir: isDir}) {
			return true
		}
	}
	return false
}

// An entryKind is all that Helm's rules ask of a file.
type entryKind struct {
	fs.FileInfo
	isDir bool
}

func (e entryKind) IsDir() bool { return e.isDir }
