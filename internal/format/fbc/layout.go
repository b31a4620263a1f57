package fbc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// AnnotationsPath is where a bundle's image holds its annotations.
const AnnotationsPath = "metadata/annotations.yaml"

// An ImageFile is one file in a bundle's image.
type ImageFile struct {
	Path string
	// Stored names Content among the release's files. It is empty if the hub wrote it.
	Stored  model.Digest
	Content []byte
}

// Layout returns the files and the labels of r's bundle image. The files are the
// publisher's, byte for byte, but for annotations that OLM could not use.
func Layout(r *model.Release, files Files) (layout []ImageFile, labels map[string]string, err error) {
	annotations := ImageFile{Path: AnnotationsPath}
	taken := map[string]bool{}
	for i, file := range r.OLM.Files {
		folder, name, _ := strings.Cut(file.Path, "/")
		if folder == "metadata" && strings.EqualFold(strings.TrimSuffix(name, path.Ext(name)), "annotations") {
			annotations.Stored, annotations.Content = file.Digest, files[file.Digest]
			continue
		}
		// OLM does not look into folders.
		place := folder + "/" + strings.TrimLeft(strings.ReplaceAll(name, "/", "-"), ".")
		for taken[place] {
			place = fmt.Sprintf("%s/%d-%s", folder, i, path.Base(place))
		}
		layout, taken[place] = append(layout, ImageFile{Path: place, Stored: file.Digest, Content: files[file.Digest]}), true
	}

	labels = labelsOf(r, annotations.Content)
	var written struct {
		Annotations map[string]string `json:"annotations"`
	}
	// Through JSON, as opm reads it: that refuses an unquoted channel such as 4.10.
	asJSON, _ := yaml.YAMLToJSON(annotations.Content) // nothing, after an error
	if json.Unmarshal(asJSON, &written) != nil || !maps.Equal(written.Annotations, labels) {
		written.Annotations, annotations.Stored = labels, ""
		annotations.Content, err = yaml.Marshal(written)
	}
	return append(layout, annotations), labels, err
}

// labelsOf returns the publisher's annotations as text, with those that OLM needs.
func labelsOf(r *model.Release, annotations []byte) map[string]string {
	labels := map[string]string{}
	documents, _ := yamldoc.Parse(annotations) // it was read before, or there is none
	for _, root := range documents {
		for key, value := range yamldoc.Fields(yamldoc.Get(root, "annotations")) {
			labels[key.Value] = yamldoc.Text(value)
		}
	}
	const prefix = "operators.operatorframework.io.bundle."
	labels[olm.PackageAnnotation] = PackageName(r)
	labels[prefix+"mediatype.v1"] = "registry+v1"
	labels[prefix+"manifests.v1"] = "manifests/"
	labels[prefix+"metadata.v1"] = "metadata/"
	// OLM insists on a channel here, though it goes by the catalog's.
	labels[prefix+"channels.v1"] = cmp.Or(labels[prefix+"channels.v1"], "stable")
	return labels
}
