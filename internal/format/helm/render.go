package helm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartarchive "helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"example.com/hubd/internal/model"
)

// render does what helm install does before it talks to a cluster. Only a
// worker may call it: nothing here bounds its time or memory.
func render(archive []byte, limits model.Limits) (Files, error) {
	c, err := load(archive, limits)
	if err != nil {
		return nil, err
	}
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == wanted.Name }) {
			return nil, fmt.Errorf("the dependency %s is not in its charts folder", wanted.Name)
		}
	}
	standInForChance(c)
	if len(c.Dependencies()) > 0 {
		if err := chartutil.ProcessDependencies(c, common.Values{}); err != nil {
			return nil, err
		}
	}
	name := ReleaseName(c.Name())
	release := common.ReleaseOptions{Name: name, Namespace: name, Revision: 1, IsInstall: true}
	// A schema's $ref may name any URL or local file, and Helm would fetch it.
	const skipSchema = true
	values, err := commonutil.ToRenderValuesWithSchemaValidation(c, nil, release, capabilitiesFor(c.Metadata.KubeVersion), skipSchema)
	if err != nil {
		return nil, err
	}
	// The zero engine has no cluster to look things up in, and no DNS.
	rendered, err := engine.Render(c, values)
	if err != nil {
		return nil, err
	}
	return manifestsOf(c, rendered, limits.File)
}

func load(archive []byte, limits model.Limits) (*chart.Chart, error) {
	files, err := Unpack(archive, limits, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	buffered := make([]*chartarchive.BufferedFile, 0, len(files))
	for name, data := range files {
		buffered = append(buffered, &chartarchive.BufferedFile{Name: name, Data: data})
	}
	slices.SortFunc(buffered, func(a, b *chartarchive.BufferedFile) int { return strings.Compare(a.Name, b.Name) })
	return loader.LoadFiles(buffered)
}

// manifestsOf returns what would be applied, by its path below the chart's folder.
func manifestsOf(c *chart.Chart, rendered map[string]string, limit int64) (Files, error) {
	manifests, total := Files{}, 0
	add := func(name string, data []byte) {
		manifests[strings.TrimPrefix(name, c.Name()+"/")] = data
		total += len(data)
	}
	for _, crd := range c.CRDObjects() {
		add(crd.Filename, crd.File.Data)
	}
	for name, text := range rendered {
		if !strings.HasSuffix(path.Base(name), "NOTES.txt") && strings.TrimSpace(text) != "" {
			add(name, []byte(text))
		}
	}
	if int64(total) > limit {
		return nil, tooLarge("its output", limit)
	}
	return manifests, nil
}
