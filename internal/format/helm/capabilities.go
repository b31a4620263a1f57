package helm

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	// currentMinor is the Kubernetes 1.x that charts are rendered for.
	currentMinor = 34
	// A chart that excludes it gets the nearest version that it accepts.
	searchedMinors = 30
	highPatch      = 99
)

// capabilitiesByRange is a worker's own, and a worker renders one chart at a time.
var capabilitiesByRange = map[string]*common.Capabilities{}

// capabilitiesFor describes a plain cluster that satisfies kubeVersion.
func capabilitiesFor(kubeVersion string) *common.Capabilities {
	known, ok := capabilitiesByRange[kubeVersion]
	if !ok {
		minor, patch := versionWithin(kubeVersion)
		known = common.DefaultCapabilities.Copy()
		known.KubeVersion = common.KubeVersion{Version: fmt.Sprintf("v1.%d.%d", minor, patch), Major: "1", Minor: strconv.Itoa(minor)}
		known.APIVersions = servedAPIs(minor)
		capabilitiesByRange[kubeVersion] = known
	}
	return known
}

func versionWithin(kubeVersion string) (minor, patch int) {
	accepted, err := semver.NewConstraint(kubeVersion)
	if err != nil {
		return currentMinor, 0
	}
	for distance := range searchedMinors {
		for _, minor := range []int{currentMinor - distance, currentMinor + distance} {
			for _, patch := range []int{0, highPatch} {
				if accepted.Check(semver.New(1, uint64(minor), uint64(patch), "", "")) {
					return minor, patch
				}
			}
		}
	}
	return currentMinor, 0
}

// servedAPIs lists group/version and group/version/Kind, as a cluster's
// discovery does. Helm's default list has no kinds, and has APIs that were
// removed long ago, which makes charts choose them.
func servedAPIs(minor int) common.VersionSet {
	type (
		introduced interface{ APILifecycleIntroduced() (major, minor int) }
		removed    interface{ APILifecycleRemoved() (major, minor int) }
	)
	served := map[string]bool{"apiregistration.k8s.io/v1": true, "apiregistration.k8s.io/v1/APIService": true}
	for api, goType := range scheme.Scheme.AllKnownTypes() {
		object := reflect.New(goType).Interface()
		if _, isResource := object.(interface{ GetName() string }); !isResource {
			continue
		}
		if lifecycle, ok := object.(introduced); ok {
			if _, since := lifecycle.APILifecycleIntroduced(); minor < since {
				continue
			}
		}
		if lifecycle, ok := object.(removed); ok {
			if _, gone := lifecycle.APILifecycleRemoved(); minor >= gone {
				continue
			}
		}
		served[api.GroupVersion().String()] = true
		served[api.GroupVersion().String()+"/"+api.Kind] = true
	}
	return slices.Sorted(maps.Keys(served))
}
