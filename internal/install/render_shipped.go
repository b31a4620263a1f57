package install

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/manifest"
)

var clusterScopedKinds = []string{manifest.KindCRD, "ClusterRole", "ClusterRoleBinding", "PriorityClass", mutatingKind, validatingKind}

// addShipped adds an object that the bundle holds beside its CSV.
func (r *renderer) addShipped(shipped manifest.Object) {
	// Of the metadata, the rest is what a cluster once wrote.
	var metadata struct{ Labels, Annotations map[string]string }
	shipped.Decode(&metadata, "metadata") // a label that is not text costs only itself
	namespace := r.namespace
	if slices.Contains(clusterScopedKinds, shipped.Kind) {
		namespace = ""
	}
	o := shipped.Unstructured()
	delete(o, "status")
	o["apiVersion"] = cmp.Or(shipped.APIVersion, usualAPIVersion(shipped.Kind))
	o["metadata"] = newObject("", "", namespace, shipped.Name, nil)["metadata"]
	setTexts(fieldsAt(o, "metadata"), "labels", metadata.Labels)
	setTexts(fieldsAt(o, "metadata"), "annotations", metadata.Annotations)

	if subjects, ok := o["subjects"].([]any); ok {
		for _, subject := range subjects {
			r.moveSubject(subject)
		}
	}
	r.add(o)
}

// usualAPIVersion serves objects without one: OLM goes by the kind alone.
func usualAPIVersion(kind string) string {
	if strings.Contains(kind, "Role") {
		return rbacAPI
	}
	return "v1"
}

// moveSubject points a binding at the operator's service account, wherever its
// publisher happened to install it.
func (r *renderer) moveSubject(value any) {
	subject, ok := value.(object)
	if !ok || textAt(subject, "kind") != "ServiceAccount" {
		return
	}
	if _, ours := r.objects[objectKey{"ServiceAccount", r.namespace, textAt(subject, "name")}]; ours || textAt(subject, "namespace") == "" {
		subject["namespace"] = r.namespace
	}
}

func setTexts(o object, key string, texts map[string]string) {
	for name, text := range texts {
		fieldsAt(o, key)[name] = text
	}
}
