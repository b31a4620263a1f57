package install

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// removedIn gives the Kubernetes version that stopped serving an API version
// which operators used to ship.
var removedIn = map[string]string{
	"admissionregistration.k8s.io/v1beta1": "1.22",
	"apiextensions.k8s.io/v1beta1":         "1.22",
	"apiregistration.k8s.io/v1beta1":       "1.22",
	"apps/v1beta1":                         "1.16",
	"apps/v1beta2":                         "1.16",
	"autoscaling/v2beta1":                  "1.25",
	"autoscaling/v2beta2":                  "1.26",
	"batch/v1beta1":                        "1.25",
	"extensions/v1beta1":                   "1.22",
	"policy/v1beta1":                       "1.25",
	"rbac.authorization.k8s.io/v1beta1":    "1.22",
	"scheduling.k8s.io/v1beta1":            "1.22",
}

// removedAPI says which API of the release current clusters lack, or returns "".
func removedAPI(release *model.Release) string {
	for _, api := range release.APIs {
		if version, removed := removedIn[api.APIVersion]; removed {
			return fmt.Sprintf("It uses %s %s, which Kubernetes removed in %s.", api.APIVersion, api.Kind, version)
		}
	}
	return ""
}

func isOwnKind(release *model.Release, api model.API) bool {
	return slices.ContainsFunc(release.CRDs, func(crd model.CRD) bool { return crd.Kind == api.Kind && crd.Group == api.Group() })
}

// isBuiltIn tells the groups of Kubernetes itself by their names. The few
// add-ons under k8s.io that operators use are listed.
func isBuiltIn(group string) bool {
	addOns := []string{"autoscaling.k8s.io", "gateway.networking.k8s.io", "snapshot.storage.k8s.io"}
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && !slices.Contains(addOns, group)
}

// apiNotes says what a cluster must serve for the release's objects to be accepted.
func apiNotes(release *model.Release) []string {
	var notes, foreign []string
	if removed := removedAPI(release); removed != "" {
		notes = append(notes, removed)
	}
	for _, api := range release.APIs {
		if !isBuiltIn(api.Group()) && !isOwnKind(release, api) && (release.OLM == nil || isRendered(release, api)) {
			foreign = append(foreign, api.Kind+" ("+api.Group()+")")
		}
	}
	if len(foreign) > 0 {
		notes = append(notes, "The cluster must already have the CRDs for "+strings.Join(foreign, ", ")+".")
	}
	return notes
}
