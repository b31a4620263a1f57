package search

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/RoaringBitmap/roaring/v2"
	kubeversion "k8s.io/component-base/version"

	"example.com/hubd/internal/model"
)

const minorsCounted = 12

// recentMinors returns the Kubernetes versions that the facet counts: down
// from the one whose libraries the hub is built with.
func recentMinors() []string {
	newest := semver.MustParse(kubeversion.DefaultKubeBinaryVersion)
	minors := make([]string, minorsCounted)
	for i := range minors {
		minors[i] = fmt.Sprintf("%d.%d", newest.Major(), newest.Minor()-uint64(i))
	}
	return minors
}

// clusterVersions returns what to hold against a range for text: the version
// without its vendor's suffix or, for a minor version, both of its ends.
func clusterVersions(text string) []*semver.Version {
	v, err := semver.NewVersion(text)
	if err != nil || !strings.Contains(text, ".") {
		return nil
	}
	versions := []*semver.Version{semver.New(v.Major(), v.Minor(), v.Patch(), "", "")}
	if strings.Count(text, ".") == 1 {
		versions = append(versions, semver.New(v.Major(), v.Minor(), math.MaxInt32, "", ""))
	}
	return versions
}

// kubeRanges groups operators by the Kubernetes ranges of their packages.
type kubeRanges map[string]kubeRange

type kubeRange struct {
	constraints *semver.Constraints // nil where the text is no range
	holders     *roaring.Bitmap
}

func newKubeRanges(operators []*model.Operator) kubeRanges {
	ranges := kubeRanges{}
	for id, op := range operators {
		for _, pkg := range op.Packages {
			text := pkg.Profile.KubeVersion
			if _, ok := ranges[text]; !ok {
				r := kubeRange{holders: roaring.New()}
				if constraints, err := semver.NewConstraint(text); err == nil {
					r.constraints = constraints
				}
				ranges[text] = r
			}
			ranges[text].holders.AddInt(id)
		}
	}
	return ranges
}

// fitting returns the operators with a package that declares no range, or one
// that admits version. As in Helm, a range that cannot be read admits nothing.
func (ranges kubeRanges) fitting(version string) *roaring.Bitmap {
	versions := clusterVersions(version)
	var fit []*roaring.Bitmap
	for text, r := range ranges {
		if text == "" || r.constraints != nil && slices.ContainsFunc(versions, r.constraints.Check) {
			fit = append(fit, r.holders)
		}
	}
	return roaring.FastOr(fit...)
}
