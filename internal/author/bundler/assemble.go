package bundler

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const annotationPrefix = "operators.operatorframework.io.bundle."

// assemble returns all that the bundle's folder is to hold, by path.
func (g *generator) assemble(p *parts) map[string][]byte {
	files := g.peoplesFiles()
	crds := p.all(manifest.KindCRD)
	shipped := slices.Clone(p.rest)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !isManifest(name) {
			continue
		}
		objects, _ := manifest.Parse(name, files[name]) // the validators tell of one that is broken
		if len(objects) != 1 {
			continue
		}
		kept := newObject(objects[0])
		switch i := slices.IndexFunc(shipped, func(o *object) bool { return o.id() == kept.id() }); {
		case i < 0 && kept.Kind == manifest.KindCRD:
			crds = append(crds, kept)
		case i < 0:
		case g.existing.files[name] == nil || g.options.Force:
			delete(files, name)
		case reflect.DeepEqual(shipped[i].shipped(), kept.shipped()):
			shipped = slices.Delete(shipped, i, i+1)
		default:
			g.report(model.Problemf(model.CodeInvalidBundle, filepath.Join(g.Folder, name), "hubd did not make this file, and the input has another %s", kept.id()).
				WithFix("take the input's with --force, or keep this one with --exclude %s", kept.id()))
		}
	}
	if len(crds) == 0 {
		g.report(model.Warningf(model.CodeInvalidManifest, g.options.From[0], "the input holds no CRD").WithFix("add the files, or the chart's values, that bring them"))
	}
	g.addShipped(files, shipped)
	files[g.csvFile()] = encode(p.writeCSV(crds))
	g.addMetadata(files)
	return files
}

// peoplesFiles returns those that hubd did not make. A new version's folder starts with its base's.
func (g *generator) peoplesFiles() map[string][]byte {
	files := map[string][]byte{}
	for _, f := range []*folder{g.base, g.existing} {
		for name, data := range f.files {
			// An earlier version's Dockerfile may name that version.
			if !isMarked(data) && name != f.csvFile && (f == g.existing || name != dockerfile) {
				files[name] = data
			}
		}
	}
	return files
}

func (g *generator) csvFile() string {
	return cmp.Or(g.existing.csvFile, path.Join(manifestsDir, g.Package+".clusterserviceversion.yaml"))
}

func (g *generator) csvPath() string { return filepath.Join(g.Folder, g.csvFile()) }

var notInFileName = regexp.MustCompile(`^\.|[^a-z0-9.-]+`)

// addShipped gives each object a file. Writing CRDs is much of the work, so it is shared out.
func (g *generator) addShipped(files map[string][]byte, objects []*object) {
	contents := make([][]byte, len(objects))
	var work sync.WaitGroup
	for i, o := range objects {
		work.Go(func() { contents[i] = append([]byte(mark), encode(o.shipped())...) })
	}
	work.Wait()
	g.origins = map[string]*object{}
	for i, o := range objects {
		stem := path.Join(manifestsDir, fmt.Sprintf("%.200s", notInFileName.ReplaceAllString(strings.ToLower(o.Name), "-")))
		suffix := "." + strings.ToLower(strings.Replace(o.Kind, manifest.KindCRD, "crd", 1)) + ".yaml"
		name := stem + suffix
		for n := 2; files[name] != nil; n++ {
			name = fmt.Sprintf("%s-%d%s", stem, n, suffix)
		}
		files[name], g.origins[name] = contents[i], o
	}
}

func (g *generator) addMetadata(files map[string][]byte) {
	annotations := newMapping()
	if written := cmp.Or(g.existing.annotations, g.base.annotations); written != nil {
		annotations = editable(written, false)
	}
	for _, pair := range [][2]string{
		{annotationPrefix + "mediatype.v1", "registry+v1"},
		{annotationPrefix + "manifests.v1", "manifests/"},
		{annotationPrefix + "metadata.v1", "metadata/"},
		{olm.PackageAnnotation, g.Package},
		{annotationPrefix + "channels.v1", strings.Join(g.Channels, ",")},
		{annotationPrefix + "channel.default.v1", g.DefaultChannel},
	} {
		replace(annotations, pair[1], "annotations", pair[0])
	}
	files[annotationsFile] = encode(annotations)
	if files[dockerfile] == nil {
		files[dockerfile] = dockerfileFor(yamldoc.Get(annotations, "annotations"))
	}
}

func dockerfileFor(annotations *yamldoc.Node) []byte {
	text := []byte(mark + "FROM scratch\n\n")
	for key, value := range yamldoc.Fields(annotations) {
		text = fmt.Appendf(text, "LABEL %s=%s\n", labelText(key.Value), labelText(value.Value))
	}
	return append(text, "\nCOPY manifests /manifests/\nCOPY metadata /metadata/\n"...)
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\n", " ", "\r", " ")

func labelText(text string) string { return `"` + labelEscapes.Replace(text) + `"` }
