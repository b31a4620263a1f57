package model

import "slices"

// AllNamespaces is the install mode in which OLM has an operator watch the whole cluster.
const AllNamespaces = "AllNamespaces"

// WhereItWatches reports whether p is one of a CSV's namespaced permissions,
// which OLM grants in each namespace that the operator watches.
func (r *Release) WhereItWatches(p Permission) bool {
	return r.OLM != nil && !p.ClusterWide && p.Role == ""
}

// Namespaced is true only where it is known that r can run with no cluster-wide right.
func (r *Release) Namespaced() bool {
	return r.WhyUnknown(AreaPermissions) == "" && !slices.ContainsFunc(r.Permissions, func(p Permission) bool {
		return p.ClusterWide || r.WhereItWatches(p) && slices.Equal(r.OLM.InstallModes, []string{AllNamespaces})
	})
}
