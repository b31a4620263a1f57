package site

import (
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// A risk is a right that reaches further than it may seem to.
type risk struct {
	Title, Why  string
	Scope       string
	ClusterWide bool
}

type hazard struct {
	title, why string
	in         func(model.Rule) bool
}

const rbacGroup = "rbac.authorization.k8s.io"

// allows takes lists of words.
func allows(verbs, group, resources string) func(model.Rule) bool {
	verbList, resourceList := strings.Fields(verbs), strings.Fields(resources)
	return func(rule model.Rule) bool {
		return slices.ContainsFunc(verbList, func(verb string) bool {
			return slices.ContainsFunc(resourceList, func(resource string) bool { return rule.Allows(verb, group, resource) })
		})
	}
}

// onAll leaves out a rule that is limited to objects that it names.
func onAll(in func(model.Rule) bool) func(model.Rule) bool {
	return func(rule model.Rule) bool { return len(rule.ResourceNames) == 0 && in(rule) }
}

// hazards lists the worst first.
var hazards = []hazard{
	{"Do anything", "Every verb on every resource: the rights of an administrator.", onAll(allows("*", "*", "*"))},
	{"Read all Secrets", "That includes other workloads' passwords, keys and tokens.", onAll(allows("get list watch", "", "secrets"))},
	{"Escalate roles", "It can write a role with rights that it does not hold.", allows("escalate", rbacGroup, "roles clusterroles")},
	{"Bind roles", "It can hand out a role with rights that it does not hold, to itself too.", allows("bind", rbacGroup, "roles clusterroles")},
	{"Impersonate", "It can act as another user, group or service account.", allows("impersonate", "", "users groups serviceaccounts")},
	{"Run commands in pods", "It can reach whatever a running container can.", onAll(allows("create get", "", "pods/exec pods/attach"))},
	{"Reach the kubelet", "Through a node's proxy it can run commands in any pod there.", allows("create get", "", "nodes/proxy")},
	{"Issue tokens", "It can get the token, and so the rights, of any service account.", onAll(allows("create", "", "serviceaccounts/token"))},
	{
		"Change admission webhooks", "It can have any write to the cluster sent to it, and altered.",
		onAll(allows("create update patch", "admissionregistration.k8s.io", "mutatingwebhookconfigurations validatingwebhookconfigurations")),
	},
	{"Use wildcards", "A * also covers verbs and resources that are added later.", func(rule model.Rule) bool {
		return slices.Contains(rule.Verbs, "*") || slices.Contains(rule.Resources, "*") || slices.Contains(rule.APIGroups, "*")
	}},
}

// builtInRoles holds what is hazardous in the roles that every cluster has.
var builtInRoles = map[string][]model.Rule{
	"cluster-admin": {{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}}},
	"admin":         editorRules,
	"edit":          editorRules,
}

var editorRules = []model.Rule{
	{APIGroups: []string{""}, Resources: []string{"secrets", "pods/exec", "serviceaccounts/token"}, Verbs: []string{"get", "create"}},
	{APIGroups: []string{""}, Resources: []string{"serviceaccounts"}, Verbs: []string{"impersonate"}},
}

// WatchesAll is true of a bundle that the install steps have watch all namespaces.
func (v releaseView) WatchesAll() bool {
	return v.Release.OLM != nil && slices.Contains(v.Release.OLM.InstallModes, model.AllNamespaces)
}

// risks judges the rights as the install steps grant them.
func (v releaseView) risks() []risk {
	permissions := slices.Clone(v.Release.Permissions)
	for i, p := range permissions {
		permissions[i].ClusterWide = p.ClusterWide || v.WatchesAll() && v.Release.WhereItWatches(p)
	}
	return risksOf(permissions)
}

// risksOf names each hazard once, in the widest scope that has it.
func risksOf(permissions []model.Permission) []risk {
	var risks []risk
	for i, h := range hazards {
		var scopes []string
		r := risk{Title: h.title, Why: h.why}
		for _, p := range permissions {
			if slices.ContainsFunc(p.Rules, h.in) || p.External && slices.ContainsFunc(builtInRoles[p.Role], h.in) {
				scopes, r.ClusterWide = append(scopes, scopeOf(p)), r.ClusterWide || p.ClusterWide
			}
		}
		if len(scopes) == 0 {
			continue
		}
		slices.Sort(scopes)
		if r.Scope = strings.Join(slices.Compact(scopes), " and "); r.ClusterWide {
			r.Scope = scopeOf(model.Permission{ClusterWide: true})
		}
		if risks = append(risks, r); i == 0 && r.ClusterWide {
			break // it holds all the others
		}
	}
	return risks
}
