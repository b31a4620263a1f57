package manifest

import "example.com/hubd/internal/format/yamldoc"

// SchemaOf returns the schema of one API version of a CRD, or nil. In v1beta1,
// versions may share one.
func SchemaOf(crd *yamldoc.Node, apiVersion string) *yamldoc.Node {
	for _, version := range yamldoc.Items(yamldoc.Get(crd, "spec", "versions")) {
		if own := yamldoc.Get(version, "schema", "openAPIV3Schema"); own != nil && yamldoc.Text(version, "name") == apiVersion {
			return own
		}
	}
	return yamldoc.Get(crd, "spec", "validation", "openAPIV3Schema")
}
