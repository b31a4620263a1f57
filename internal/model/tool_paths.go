package model

import (
	"net/url"
	"strings"
)

// HubFeedPath is the API's path for the Atom feed of the whole hub.
const HubFeedPath = APIPrefix + "/feeds/all.atom"

// OperatorFeedPath returns the API's path for the Atom feed of a listing.
func OperatorFeedPath(slug string) string { return APIPrefix + "/feeds/operators/" + slug + ".atom" }

// SourceFeedPath returns the API's path for the Atom feed of a source.
func SourceFeedPath(name string) string { return APIPrefix + "/feeds/sources/" + name + ".atom" }

// SchemaPath returns the API's path for the JSON Schema of one version of a CRD.
func (r Ref) SchemaPath(version string, crd *CRD, apiVersion string) string {
	return r.ReleasePath(version) + "/schemas/" + url.PathEscape(crd.Group) + "/" + url.PathEscape(strings.ToLower(crd.Kind)+"_"+apiVersion) + ".json"
}
