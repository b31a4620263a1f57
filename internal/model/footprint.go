package model

import (
	"slices"
	"strings"
)

// A Footprint is what a release puts in a cluster, in one shape for every
// method. An empty part means "none" only if Unknown does not name it; a part
// that Unknown names may still hold what could be found.
type Footprint struct {
	CRDs        []CRD        `json:"crds"`
	Permissions []Permission `json:"permissions"`
	Images      []string     `json:"images"` // sorted; from containers, environment and annotations
	Webhooks    []Webhook    `json:"webhooks"`
	Workloads   []Workload   `json:"workloads"`
	Unknown     []Unknown    `json:"unknown"`
	// APIs and Namespaces are those of the objects shipped: what a cluster must have to take them.
	APIs       []API       `json:"apis,omitempty"`
	Namespaces []Namespace `json:"namespaces,omitempty"`
}

// An API is a kind of object at one version.
type API struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// Group returns the API group, which is empty for the core one.
func (a API) Group() string { return a.APIVersion[:max(strings.Index(a.APIVersion, "/"), 0)] }

// A Namespace is one that a release's objects are written for.
type Namespace struct {
	Name    string `json:"name"`
	Shipped bool   `json:"shipped,omitempty"` // the release creates it
}

// An Area is one part of a footprint.
type Area string

// The areas.
const (
	AreaCRDs        Area = "crds"
	AreaPermissions Area = "permissions"
	AreaImages      Area = "images"
	AreaWebhooks    Area = "webhooks"
	AreaWorkloads   Area = "workloads"
)

// Areas lists every area.
var Areas = []Area{AreaCRDs, AreaPermissions, AreaImages, AreaWebhooks, AreaWorkloads}

// Unknown says why an area cannot be told in full.
type Unknown struct {
	Area   Area   `json:"area"`
	Reason string `json:"reason"`
}

// MarkUnknown records reason for the areas, or for all where none is named.
// An area keeps its first reason.
func (f *Footprint) MarkUnknown(reason string, areas ...Area) {
	if len(areas) == 0 {
		areas = Areas
	}
	for _, area := range areas {
		if f.WhyUnknown(area) == "" {
			f.Unknown = append(f.Unknown, Unknown{Area: area, Reason: reason})
		}
	}
}

// WhyUnknown returns the reason why area is unknown, or "" if it is known.
func (f *Footprint) WhyUnknown(area Area) string {
	for _, u := range f.Unknown {
		if u.Area == area {
			return u.Reason
		}
	}
	return ""
}

// A CRD is a custom resource definition, without its schemas: they are most of
// the bytes, and are read from File when asked for.
type CRD struct {
	Name        string       `json:"name"`
	Group       string       `json:"group"`
	Kind        string       `json:"kind"`
	Scope       string       `json:"scope,omitempty"` // "Namespaced" or "Cluster"
	Versions    []CRDVersion `json:"versions"`
	DisplayName string       `json:"displayName,omitempty"`
	Description string       `json:"description,omitempty"`
	// File holds the definition, perhaps among other objects. It is empty for
	// a CRD that is only declared.
	File           Digest `json:"file,omitempty"`
	SelfRegistered bool   `json:"selfRegistered,omitempty"`
}

// A CRDVersion is one API version of a CRD.
type CRDVersion struct {
	Name       string `json:"name"`
	Served     bool   `json:"served"`
	Storage    bool   `json:"storage"`
	Deprecated bool   `json:"deprecated,omitempty"`
}

// A Permission is one role granted to one subject.
type Permission struct {
	// Subject is a service account's name, or "User:name" or "Group:name".
	Subject     string `json:"subject"`
	ClusterWide bool   `json:"clusterWide"`
	// Namespace is set where the grant is for a fixed namespace other than the subject's own.
	Namespace string `json:"namespace,omitempty"`
	Role      string `json:"role,omitempty"`
	// External marks a role that the release binds but does not ship, so that
	// its rules are the cluster's to say.
	External bool   `json:"external,omitempty"`
	Rules    []Rule `json:"rules"`
}

// A Rule is an RBAC policy rule.
type Rule struct {
	APIGroups       []string `json:"apiGroups,omitempty"`
	Resources       []string `json:"resources,omitempty"`
	ResourceNames   []string `json:"resourceNames,omitempty"`
	NonResourceURLs []string `json:"nonResourceURLs,omitempty"`
	Verbs           []string `json:"verbs"`
}

// Allows reports whether r permits verb on at least some objects of a resource.
func (r Rule) Allows(verb, group, resource string) bool {
	has := func(list []string, want string) bool {
		return slices.Contains(list, want) || slices.Contains(list, "*")
	}
	return has(r.Verbs, verb) && has(r.APIGroups, group) && has(r.Resources, resource)
}

// A Webhook is called by the API server.
type Webhook struct {
	Name          string `json:"name"` // for a conversion webhook, the CRD's name
	Type          string `json:"type"` // "validating", "mutating" or "conversion"
	FailurePolicy string `json:"failurePolicy,omitempty"`
	// Rules says what is intercepted; the verbs are admission operations.
	Rules []Rule `json:"rules,omitempty"`
}

// A Workload runs pods.
type Workload struct {
	Kind           string      `json:"kind"`
	Name           string      `json:"name"`
	ServiceAccount string      `json:"serviceAccount,omitempty"`
	Containers     []Container `json:"containers"`
}

// A Container is one container of a workload.
type Container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
	Init  bool   `json:"init,omitempty"`
}
