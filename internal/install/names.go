package install

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"example.com/hubd/internal/model"
)

// ValidateNamespace returns a [model.ErrInvalid] unless Kubernetes takes name
// for a namespace.
func ValidateNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return model.Errorf(model.ErrInvalid,
			"%q is not a namespace: use up to 63 lower-case letters, digits and hyphens, with no hyphen at either end", name)
	}
	return nil
}

// DefaultNamespace returns the namespace that the publisher suggests, or else
// one named after the package.
func DefaultNamespace(ref model.Ref, release *model.Release) string {
	if release.OLM != nil && ValidateNamespace(release.OLM.Namespace) == nil {
		return release.OLM.Namespace
	}
	return objectName(ref.Name)
}

// maxName is Helm's limit for a release, and leaves a DNS label room for a suffix.
const maxName = 53

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName returns text as a DNS label. One that has to be cut ends in a
// hash, so that long names stay apart.
func objectName(text string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if len(name) > maxName {
		hash := model.DigestOf([]byte(text)).Hex()[:6]
		name = strings.TrimRight(name[:maxName-len(hash)-1], "-") + "-" + hash
	}
	return cmp.Or(name, "operator")
}
